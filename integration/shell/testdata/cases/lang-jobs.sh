#### wait
(exit 3) & a=$!; (exit 4) & wait $a; echo $?; wait $!; echo $?; false & wait; echo $?; wait 1; echo $?
#### wait-any
sleep 60 & s=$!; (exit 5) & q=$!; wait -n -p who; echo $?; [ $who = $q ] && echo right; kill $s; wait -n; echo $?; wait -n; echo $?
#### kill
sleep 60 & kill -9 $!; wait $!; echo $?; kill -0 $!; echo $?; sleep 60 & kill -s USR2 %%; wait $!; echo $?; kill -l 143 TERM 9; kill -BAD 1; echo $?
#### kill-a-loop
mkfifo p; { echo > p; while :; do :; done; } & read < p; kill $!; wait $!; echo $?
#### job-list
sleep 60 & sleep 61 & jobs; jobs -p | wc -l; jobs -r | wc -l; kill $(jobs -p); wait
#### job-input
echo a | { cat & wait; }; bash -c 'cat & wait' <<< b; echo c > f; cat < f & wait
#### job-releases-output
x=$(sleep 60 > /dev/null 2>&1 & echo $!); kill $x; echo $?
#### many-jobs
for i in {1..50}; do echo $i > f$i & done; wait; cat f* | wc -l
#### nohup
nohup bash -c 'echo a' > out 2>&1 & wait; cat out; sleep 60 > /dev/null 2>&1 & disown; jobs; kill $!
#### coproc
coproc UP { read l; echo "${l^^}"; read; }; echo a >&${UP[1]}; read r <&${UP[0]}; echo $r; echo >&${UP[1]}; wait
#### trap-exit
trap 'echo "bye $?"' EXIT; (echo sub); x=$(echo s); exit 3
#### trap-exit-status
(trap 'exit 5' EXIT; exit 1); echo $?; (trap false EXIT; true); echo $?; (trap 'echo t' 0; set -e; false); echo $?; (trap 'echo no' EXIT; trap - EXIT)
#### trap-exit-locals
f() { local t=in; trap 'echo "[$t]"' EXIT; $1; }; (f exit); (f :)
#### trap-signal
trap 'echo got' USR1 TERM; kill -USR1 $$; echo a; kill $$; echo b; trap '' TERM; kill $$; trap -p; trap - USR1; trap
#### trap-then-die
bash -c 'trap "echo cleanup" EXIT; kill $$; echo no'; echo $?
#### trap-interrupts-wait
mkfifo p; (trap 'echo term; kill -9 $c; exit 9' TERM; sleep 60 & c=$!; echo > p; wait $c) & read < p; kill $!; wait $!; echo $?
#### trap-error
trap 'echo "err $? $LINENO ${BASH_COMMAND// /}"' ERR
false
false || true; f() { false; true; }; f; ( exit 2 ); set -E; f; true | false
#### trap-error-then-exit
set -e; trap 'echo err' ERR; trap 'echo exit $?' EXIT; f() { return 3; }; f; echo no
#### trap-debug
trap 'echo "> $BASH_COMMAND"' DEBUG; echo a; x=1; trap - DEBUG
#### trap-return
f() { trap 'echo ret' RETURN; echo in; }; g() { :; }; f; g; echo end
#### trap-saved
trap 'echo a' EXIT; old=$(trap -p EXIT); trap - EXIT; echo "$old"; eval "$old"; trap x BOGUS; echo $?
