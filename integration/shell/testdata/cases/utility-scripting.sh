# needs: hash flock getconf zgrep && [[ $(getopt --version) == *util-linux* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### getopt
exec 2>&1
g() { getopt -o ab:c:: --long all,bee:,beer,cee:: -n prog -- "$@"; echo "=$?"; }
g; g -a x -b 'y z' -cq -c -- -a; g -abv "it's" --bee=1 --bee 2 --cee --cee=3 --al; g -z -a --nope --help; g --be; g --all=1; g -b; g --bee; g - ''
getopt ab: -a -b 1 x; getopt -o +a -- x -a; getopt -q -o a -- -z; echo $?; getopt -o :a -- -z; getopt -T; echo $?; getopt -u -o a: -- -a 1 2; getopt -o '' -l x -- --x
#### getopt-in-a-script
eval set -- "$(getopt -o o:v -l out:,verbose -- in --out 'a b' -v)"; printf '<%s>' "$@"
#### flock-command
exec 2>&1
flock l echo held; ls; flock l -c 'exit 3'; echo $?; flock l flock -n l echo no; echo $?; flock l flock -w 0.02 -E 7 l true; echo $?; flock -s l flock -sn l echo shared; flock no/l true; echo $?
#### flock-descriptor
exec 2>&1
( flock -n 9 || exit; flock -n l true; echo $?; flock -u 9; flock -n l true; echo $?; flock 9 ) 9>l; flock -n l echo free; flock 8; echo $?
#### flock-excludes
echo 0 >n; for i in 1 2 3 4 5 6; do flock l sh -c 'n=$(cat n); sleep 0.01; echo $((n + 1)) >n' & done; wait; cat n
#### zgrep
exec 2>&1
printf 'one\ntwo\n' >p; gzip -k p; zgrep -n o p.gz; zgrep -i TWO p.gz p; zgrep -c x p.gz; echo $?; zgrep -l one p.gz p; zgrep -h -A1 one <p.gz; head -c 20 p.gz >cut.gz; zgrep zz cut.gz 2>/dev/null; echo $?
#### tty-and-getconf
tty </dev/null; echo $?; tty -s </dev/null; echo $?; getconf PAGESIZE; getconf LONG_BIT; [ "$(getconf _NPROCESSORS_ONLN)" -ge 1 ] && echo some; getconf NO_SUCH 2>/dev/null; echo $?
#### chown
exec 2>&1
mkdir d; touch d/f; ln -s gone l; chown -R "$(id -u):$(id -g)" d l; echo $?; chown -h ":$(id -g)" l; chgrp "$(id -g)" d/f; echo $?; chown no_such_user d; chgrp no_such_group d; chown "$(id -u)" gone; echo $?; chown -f "$(id -u)" gone; echo $?
