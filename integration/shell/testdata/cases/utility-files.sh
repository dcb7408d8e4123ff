# needs: [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### ls
exec 2>&1
mkdir -p d/e; touch b A .h 'c d' d/f x.z a.y; chmod +x b; ln -s d l; ln -s no broken; for o in '' -a -A -F -p -r -m -C -x -Q -X -d '-I *.z' --group-directories-first -b; do set -f; ls $o; done; ls d b l; ls -R d; ls nope b; echo $?; ls -F l; ls l/; ls -d d/ d/e
#### ls-long
exec 2>&1
printf abc > f; head -c 5000 /dev/zero > g; ln -s f l; chmod 4751 g; touch -hd '2020-01-02 03:04:05' f g l; ls -l; ls -lh g; ls -ln --time-style=long-iso f; ls -go --full-time f; ls -lF l; ls -lL l; ls -s f; ls -l --block-size=K g; ls -l --time-style=+%Y f; touch n; ls -l n | wc -w
#### ls-order
exec 2>&1
echo 1 > a; echo 123 > b; echo 12 > c; touch -d 2021-01-01 a; touch -d 2020-01-01 b; touch -d 2022-01-01 c; ls -t; ls -tr; ls -S; touch f{1,2,10}; ls -v; touch name{1..40}; ls -C; ls -x -w 50; ls -m -w 40; mkdir d; ls --color=always -d d a | cat -v
#### cp
exec 2>&1
echo a > f; mkdir d; cp f g; cp -v f g d; cp f d/h; cp -t d f; cp nope x; cp d e; cp f f; cp f g nope; cp f no/x; cp f; cp f g/; echo b > g; cp -n f g; cat g; cp -b f g; cp --backup=numbered f g; ls . d; echo n | cp -i f g; cp /dev/null g; wc -c g; cp <(echo p) g; cat g
#### cp-trees
exec 2>&1
mkdir -p s/a; echo x > s/a/f; echo h > s/.h; ln -s a/f s/l; cp -r s t; cp -r s t; cp -r s/. u; cp -rT s u; cp -rL s v; cp -rv s/a/ w; mkdir p; cp --parents s/a/f p; find t u v w p -printf '%p %y\n' | sort; cp -r s s/a 2>&1; touch z; cp -r s z
#### cp-attributes
exec 2>&1
mkdir s; echo x > s/f; ln s/f s/g; chmod 764 s/f; touch -d 2020-01-01 s/f s; chmod 550 s; cp -a s a; cp -r s r; cp -p s/f p; stat -c '%n %a %h %Y' a a/f p; stat -c '%n %a %h' r r/f; touch old; cp -u s/f old; wc -c old; cp -s p sym; cp -l p hard; cp -P sym sym2; stat -c '%N %h' sym2 hard; cp p sym; ln -s no dangling; cp p dangling; chmod -R u+w .
#### mv
exec 2>&1
echo a > f; mkdir d e; mv f g; mv -v g d; mv d/g .; mv nope x; mv g g; mv d e; mv e e/d; mv g no/x; echo b > h; mv -n g h; cat h; mv -b g h; ls; mv -T e h; mkdir -p k/d/x; mv e/d k; mv h h~ nope; mv -t k h; mv k/ m/; ls -R m; mv h~ no/
#### mv-across
exec 2>&1
d=$(mktemp -d); mkdir -p s/t; echo a > s/t/f; ln -s t s/l; chmod 700 s/t/f; mv s "$d"; ls; mv "$d/s" back; find back -printf '%p %y %m\n' | sort; echo n > "$d/n"; mv "$d/n" back/t/f; cat back/t/f; rmdir "$d"
#### rm
exec 2>&1
mkdir -p d/e x; touch f g d/e/h; rm -v f; rm f; echo $?; rm -f f; echo $?; rm d; rm -d d; rm -d x; rm -rv d; rm; rm -f; rm -rf .; rm -rf nope g/x; echo $?; touch -- -x; rm -- -x; echo n | rm -i g; echo y | rm -i g; mkdir t; touch t/k; ln -s t l; rm -r l; ls t; unlink t/k; unlink t; rm -rf ''; rm ''
#### mkdir
exec 2>&1
mkdir a; mkdir a; mkdir -p a; mkdir x/y; mkdir -pv a/b/c; touch f; mkdir -p f; mkdir -p f/g/h; mkdir -m 700 m; mkdir -pm 777 n/o; stat -c %a m n n/o; rmdir a; rmdir nope f; rmdir -pv a/b/c; rmdir --ignore-fail-on-non-empty n; mkdir -p q/../r/./s/; mkdir; ls; mkfifo p; stat -c %A p
#### ln
exec 2>&1
echo a > f; mkdir d; ln -s f l; ln -s f l; ln -sfv g l; ln -v f h; ln f h; ln -f f h; ln -s ../f d; ln -sr f d/r; readlink d/f d/r; ln nope x; ln d y; ln -sf f f; cat f; ln -s d dl; ln -sf f dl; ln -sfT f d; ln -sb f h; ls -A . d; ln -s x no/y
#### chmod
exec 2>&1
touch f; mkdir d; for m in 600 +x u-x,g+w a=r u=rwx,go=u-w -w +t g+s o= 0755 a-x+X =rw; do chmod $m f; stat -c '%a %A' f; done; touch d/g; chmod -R go-rwx d; chmod -R a+rX d; stat -c %a d d/g; chmod -v 644 f; chmod -c 600 f; chmod --reference=d f; stat -c %a f; chmod 999 f; chmod u+q f; chmod +x nope; chmod 644
#### touch
exec 2>&1
touch -d '2020-03-04 05:06:07.5' a; touch -t 202101020304.05 b; touch -r a c; touch -c no; touch -a -d @5 b; touch -m -d @9 c; touch -r a -d '+1 day' e; stat -c '%n %x %y' a b c e; touch x/y; touch -d junk z; touch; ls; touch a; [ a -nt b ] && echo newer
#### mktemp
exec 2>&1
mktemp -p . | wc -c; stat -c %a tmp.*; d=$(mktemp -d x.XXXX); stat -c %A $d; mktemp --suffix=.txt aXXX | sed 's/a.../a/'; mktemp -u bXXX.c | wc -c; mktemp aXX; mktemp no/XXXX; TMPDIR=$PWD/$d mktemp -t q.XXX | grep -c "$d/q"; ls | wc -l
#### paths
exec 2>&1
mkdir -p a/b; touch a/f; ln -s a/b l; ln -s no bad; p() { "$@" | sed "s|$(pwd -P)|W|"; echo "${PIPESTATUS[0]}"; }; p readlink a; p readlink -f l/../f; p readlink -f bad; p readlink -e bad; p readlink -f x/y; p readlink -m x/../y/z; p realpath l . new; p realpath x/y; p realpath -s l/../z; p realpath -e new; p realpath --relative-to=l a/f; p realpath --relative-base=a a/f .; readlink -n l
#### names
exec 2>&1
for n in a/b.txt /a/ / '' a // a//b/ . ../x; do basename "$n"; dirname "$n"; done; basename a/b.c .c; basename .c .c; basename -s .c a.c b/d.c; basename -a x/y z; basename; basename a b c; dirname a/b c/d
#### stat
exec 2>&1
printf abc > f; : > e; ln -s f l; touch -d @1000.25 f; stat -c '%n|%5s|%-5s|%F|%h|%f|%04a|%%' f e l; stat -c %N l f; stat -Lc %F l; stat --printf '%Y\t%.3Y\t%y\n' f; stat --format=%F . /dev/null; stat nope; stat f | head -1; stat f | grep -c Modify; [ "$(stat -c %u f)" = "$(id -u)" ] && echo mine
#### du
exec 2>&1
mkdir -p d/s; head -c 5000 /dev/zero > d/a; head -c 100 /dev/zero > d/s/b.x; ln d/a d/h; du -b d/a d/s/b.x; du -cb d/a d/h; du -bh d/a; du --apparent-size -k d/a; du d | cut -f2; du -s d/ | cut -f2; du -a --exclude='*.x' --exclude=h d | cut -f2 | sort; du -d0 . | cut -f2; du --inodes -s d; du nope; echo $?
#### truncate
exec 2>&1
truncate -s 1K f; for s in +10 -34 '<500' '>600' %256 /500 1MB 0; do truncate -s $s f; stat -c %s f; done; truncate -c -s1 no; echo abc > r; truncate -r r f; wc -c f; truncate f; truncate -s x f; ls
#### dd
exec 2>&1
printf 0123456789 > f; dd if=f bs=2 skip=1 count=2 status=none; printf XY | dd of=f bs=1 seek=3 conv=notrunc status=noxfer; cat f; dd if=f of=g bs=4 status=noxfer; echo abc | dd conv=ucase status=none; dd if=/dev/zero of=h bs=1K count=0 seek=3 status=none; wc -c h; dd if=/dev/zero bs=1M count=2 2>&1 >/dev/null | cut -d' ' -f1-7 | sed 's/copied.*//'; dd if=nope; dd x=1; dd if=f iflag=skip_bytes,count_bytes skip=8 count=1 status=none
#### install
exec 2>&1
echo a > f; install f g; install -m 600 f g; install -Dv -m644 f a/b/c; install -d x/y; install -t x f; stat -c '%n %a' g a/b/c x/y x/f; install nope z
#### odd-names
exec 2>&1
touch 'a b' "q'x" $'n\nl' é -- -d; ls; ls -b; ls -q; for f in *; do stat -c %N -- "$f"; done; cp -v -- 'a b' "c'd"; rm -v -- *; mkdir -v 'x y'; rmdir 'x y/z'; mv -v 'x y' 'x:y'; cat x:y
#### sources-that-clash
exec 2>&1
mkdir a b d; echo 1 > a/f; echo 2 > b/f; cp a/f b/f d; cat d/f; rm d/f; mv a/f b/f d; cat d/f b/f; ln -s f d/l; mv d/l d/f; cp d/l d/f; cp -P d/l d/f; cp -f d/f d/l; cat d/f; cp -r d/ d; mkdir e; cp -r . e 2>/dev/null; echo $?; cp -r nope d; cp -a d/. e/; ls e | grep -c '^[fl]$'
#### more
exec 2>&1
mkdir -p d/e; echo x > d/f; cp -r d d2; cp -r d/* d2/e; cp -a d/. d3; mv d2/e d2/g; mv d3 d2; ls -R d2; ls -1 d/* ; ls -d d*/; ls -p d; ls -la d | tail -n +2 | awk '{print substr($1,1,10), $NF}'; ls -A nope d 2>/dev/null; ln -s d/f l; ls -l l | sed 's/.* l /l /'; cp l c; stat -c %F c; cp -d l c2; stat -c %F c2; chmod -R u=rwX,go= d; stat -c '%A %n' d d/f; chmod 0644 d/f c; rm -rf d2/*; rmdir d2; touch -d '2001-02-03' c; date -r c +%F; du -sb d/f; du -sh d/f | cut -f2; du -ah d | wc -l; realpath -m --relative-to=d/e x/y; readlink -f d/../l | xargs basename; mkdir -m u=rwx,g=rx m; stat -c %a m; mv l c2; cp c{,.bak}; ls c*; truncate -s 1M z; ls -sh z | wc -w; ls -lh z | cut -d' ' -f5; dd if=z of=y bs=4k count=1 conv=fsync 2>&1 | head -2; cp --no-preserve=mode d/f n; rm -r d/; ls
