# needs: hash patch && [[ $(awk --version) == 'GNU Awk 5.2'* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### formats
exec 2>&1
seq 20 > a; seq 20 | sed '2d;5s/$/x/;6s/$/y/;15a new' > b; touch -d 2020-01-01 a b; for o in '' -u -c -U0 -U1 -C1 -q '-y -W40' '-y --suppress-common-lines' '-u --label A --label B' --color=always '-u --color=always'; do diff $o a b | cat -v; done; diff -s a a; echo $?
#### edges
exec 2>&1
printf 'a\nb' > x; printf 'a\nb\n' > y; : > e; d() { diff "$@" | grep -v '^[-+*]\{3\} [xye-]	'; }; d x y; d -u x y; d -u e y; d -u y e; d -c e y; d e x; d -y x y; echo a | d - y; diff x nope; echo $?; diff x; printf '\0a' > p; printf '\0b' > q; diff p q; diff <(echo a) <(echo b)
#### ignoring
exec 2>&1
printf 'a b\nC\n\nd \n# 1\n' > x; printf 'a  b\nc\nd\n# 2\n' > y; for o in -i -b -w -Z -B -wiB '-wiB -I ^#' '-q -wiB -I ^#'; do echo $o; diff $o x y; done; printf 'a\r\n' | diff --strip-trailing-cr - <(echo a); diff --unchanged-line-format= --old-line-format='-%L' --new-line-format='+%L' x y
#### directories
exec 2>&1
mkdir -p a/s b/s a/only b/k; echo 1 > a/s/f; echo 2 > b/s/f; echo n > b/new; echo o > a/only/o; echo k > a/k; echo x > a/x.log; diff a b; diff -r a b; diff -ruN -x '*.log' -x k a b | cut -f1; echo 3 > f; diff f a/s; diff -rq a/ b/
#### ambiguous
exec 2>&1
for s in 1 2 3 4 5 6 7 8 9 10 11 12; do for n in a b; do awk -v x=$s$((${#n} + 16#$n)) 'BEGIN{for(i=0;i<25;i++){x=(x*75+74)%65537; print x%5}}' > $n; done; diff a b | cksum; diff -u a b | tail -n +3 | cksum; done
#### functions
exec 2>&1
printf 'int main()\n{\n a;\n b;\n c;\n d;\n e;\n}\n\nint f()\n{\n}\n' > x; sed 's/e;/E;/;9a int g()\n{\n}\n' x > y; diff -up x y | tail -n +3
#### cmp
exec 2>&1
printf 'ab\ncd' > x; printf 'ab\nce' > y; printf 'ab\n' > z; : > e; cmp x y; cmp -l x y; cmp -b x y; cmp x z; cmp e x; cmp -n4 x y; echo $?; cmp -i1 x y; cmp x nope; echo $?; cmp -s x nope; echo $?; cmp - x < x; seq 99999 > l; sed '$s/9/8/' l | cmp l -
#### patch-formats
exec 2>&1
seq 20 > a; seq 20 | sed '1d;9s/$/x/;$a end' > b; for o in '' -u -c -U0; do cp a t; diff $o a b > p; patch t p; cmp t b; patch -R t < p; cmp t a; done; printf 'x\ny' > a; printf 'x\nz' > b; diff -u a b | patch -s a; cmp a b; ls
#### patch-inexact
exec 2>&1
seq 30 > a; sed 's/^10$/ten/;s/^25$/tf/' a | diff -u --label f --label f a - > p; (echo x; echo y; cat a) > f; patch < p; ls; sed 's/^7$/seven/' a > f; patch --no-backup-if-mismatch < p; sed 1d a > f; patch --dry-run < p; sed 's/^10$/X/' a > f; patch < p; echo $?; cat f.rej; grep -c tf f
#### patch-applied
exec 2>&1
seq 5 > f; sed s/3/x/ f | diff -u --label f --label f f - > p; patch -b < p; cat f.orig; patch -N < p; echo $?; patch -t < p; cat f; patch -Rf < p; ls
#### patch-trees
exec 2>&1
mkdir -p a/d b/n; echo 1 > a/f; echo 2 > b/f; echo old > a/d/o; echo new > b/n/w; diff -ruN a b > p; cp -r a c; patch -d c -p1 < p; diff -r c b; cd c; patch -Rp1 -i ../p; diff -r . ../a; patch -p1 -o out f <(diff f ../b/f); cat out
#### patch-git
exec 2>&1
echo a > old; echo s > run; echo g > gone; patch -p1 <<'E'; ls; cat new made; stat -c %a run
diff --git a/old b/new
similarity index 50%
rename from old
rename to new
--- a/old
+++ b/new
@@ -1 +1,2 @@
 a
+b
diff --git a/run b/run
old mode 100644
new mode 100755
diff --git a/made b/made
new file mode 100644
--- /dev/null
+++ b/made
@@ -0,0 +1 @@
+m
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-g
E
#### patch-faults
exec 2>&1
echo junk | patch; echo $?; printf -- '--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n' | patch -tp1; echo $?; echo a > x; printf -- '--- x\n+++ x\n@@ -1,2 +1,2 @@\n-a\nb\n' | patch 2>&1 | tail -2; patch -i nope; printf -- '--- /dev/null\n+++ ../evil\n@@ -0,0 +1 @@\n+b\n' | patch -tp0 | head -1; ls ..
#### directory-loop
exec 2>&1
mkdir a b; ln -s . a/l; ln -s . b/l; ln -s . a/m; ln -s . b/m; echo 1 >a/f; echo 2 >b/f; diff -r a b; echo $?
