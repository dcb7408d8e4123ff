#### if
if false; then echo a; elif true; then echo b; else echo c; fi; if false; then :; fi; echo $?; if ! false && true; then echo d; fi
#### lists
true && false || echo a; false && echo no; echo $?; ! true; echo $?; ! false | false; echo $?; { false; }; echo $?
#### loops
for i in 1 2 3; do for j in a b; do [ $j = b ] && continue 2; [ $i = 3 ] && break 2; echo $i$j; done; done; n=0; until ((n==2)); do echo $((n++)); done; while false; do :; done; echo $?
#### loop-status
for i in 1; do false; done; echo $?; false; for i in; do :; done; echo $?; for i in 1; do false; break; done; echo $?; while break; do echo no; done; set -- p q; for a; do echo $a; done
#### break-outside
f() { break; }; for i in 1 2; do f; echo $i; done; break; echo $?; for i in 1 2; do eval break; echo no; done
#### functions
f() { return 300; }; f; echo $?; function g { false; return; }; g; echo $?; h() ( exit 3 ); h; echo $?; my-fn.x::y() { echo "$# $1"; }; my-fn.x::y 'a b' c; unset -f g; g; echo $?
#### function-redirect
f() { echo a; echo b >&2; } >out 2>&1; f; f; cat out
#### return-in-loop
f() { while :; do for i in 1; do if true; then return 4; fi; done; done; }; f; echo $?; g() { (return 2); echo $?; echo | return 5; echo $?; ! return 3; }; g; echo $?; return; echo $?
#### recursion
fact() { (($1<2)) && echo 1 || echo $(($1 * $(fact $(($1-1))))); }; fact 10; d() { (($1)) && d $(($1-1)); return 0; }; d 500; echo $?
#### function-text
f() { local a=1; if [ -n "$a" ]; then echo "x y"; else echo z; fi; while false; do :; done; }; declare -f f; type f; declare -F; declare -F none; echo $?
#### function-round-trip
f() { cat <<E
a $1
E
for i in 1 2; do case $i in 1) echo one;; *) echo "o" | cat;; esac; done; if true; then cat <<-E
	b
	E
fi; echo c & wait; }; t=$(declare -f f); unset -f f; eval "$t"; f x; export -f f; bash -c 'f y'
#### exit
(exit 257); echo $?; (false; exit); echo $?; (exit x); echo $?; f() { exit 7; }; f; echo no
#### errexit
set -e; false || true; ! true; if false; then :; fi; false && true; while false; do :; done; echo alive; (false; echo no); echo no
#### errexit-function
set -e; f() { false; echo in; }; f || echo no; f && echo yes; g() { false && true; }; g; echo no
#### errexit-substitution
set -e; x=$(false; echo a); echo $x $(false); shopt -s inherit_errexit; y=$(false; echo b); echo no
#### errexit-pipeline
set -e; false | true; echo a; set -o pipefail; false | true; echo no
#### errexit-arithmetic
set -e; i=0; ((i++)) || true; { false && true; }; echo a; ((0)); echo no
#### errexit-redirect
set -e; { echo a; } > no/such; echo no
#### pipestatus
(exit 2) | (exit 3) | true; echo $? ${PIPESTATUS[*]}; false; echo ${PIPESTATUS[@]}; set -o pipefail; (exit 2) | (exit 3) | true; echo $?; if false | true; then :; else echo ${PIPESTATUS[0]}; fi
#### broken-pipe
yes | head -1; echo ${PIPESTATUS[@]}; while echo y; do :; done | head -1; echo ${PIPESTATUS[@]}
#### pipe-both
{ echo o; echo e >&2; } |& sort; x=1; echo | x=2; echo $x; shopt -s lastpipe; printf 'a\nb\n' | while read l; do x=$l; done; echo $x
#### eval
eval 'a=1;' 'echo $a'; eval; echo $?; eval 'if'; echo $?; f() { eval 'return 3'; echo no; }; f; echo $?; false; eval 'echo $?'
#### source
printf 'echo $# $1 ${BASH_SOURCE[0]}; v=1; return 4; echo no' > lib.sh; set -- a b; . ./lib.sh; echo $? $v; source lib.sh x; echo $1; . ./none; echo $?
#### script-file
printf '#!/bin/bash\necho $0 $1 ${BASH_SOURCE[0]} $LINENO; f() { echo ${FUNCNAME[@]}; caller 0; }; f; exit 3' > s.sh; bash s.sh a; echo $?; ./s.sh; echo $?; chmod +x s.sh; ./s.sh b; echo $?; bash none.sh; echo $?
#### script-on-path
mkdir bin; printf '#!/usr/bin/env bash\necho "hi $1"' > bin/hi; echo 'echo plain' > bin/plain; chmod +x bin/*; PATH=$PWD/bin:$PATH; hi you; plain; echo x | xargs hi
#### script-on-stdin
printf 'echo a\nread x\nline\necho $x\nif true\nthen echo b \\\nc\nfi\ncat <<E\nd\nE\n' | bash; bash -s p <<< 'echo $1'; echo 'exit 4' | sh; echo $?
#### nested-shell
bash -c 'echo $0 $1 $#' n a b; sh -ec 'false; echo no'; echo $?; bash -o pipefail -c 'false | true'; echo $?; bash -n -c 'echo no'; bash -n -c 'fi'; echo $?; bash -c -- 'echo d'; x=1; bash -c 'echo "[$x]"'
#### syntax-error
echo first
echo no; fi
echo no
#### unclosed-quote
echo first
echo "no
#### not-found
nosuchcommand 2>&1; echo $?; ./none 2>&1; echo $?; mkdir d; ./d 2>&1; echo $?; ''; echo $?
#### exec-command
trap 'echo no' EXIT; (exec echo a; echo no); (exec nosuch); echo $?; exec bash -c 'exit 3'; echo no
#### command-and-builtin
echo() { printf 'f\n'; }; echo; command echo a; builtin echo b; unset -f echo; command -v echo cd if; command -v nosuch; echo $?; f() { :; }; type -t f cd if ls; type cd; command -V f | head -1; type nosuch; echo $?; hash ls; echo $?
#### aliases
shopt -s expand_aliases; alias e='echo a' ls='ls -d' two='echo 1; echo'
e b; ls .; two 2 | cat; \e; alias e; type e; unalias e
e; echo $?
#### aliases-off
alias e=echo
e a; echo $?
#### select
select x in a b; do echo "$x $REPLY"; [ "$x" ] && break; done <<< $'9\n2'
#### time
{ time echo a; } 2>&1 | sed 's/[0-9]/0/g'; TIMEFORMAT=%0R; { time false; } 2>&1 | tr -d 0-9; time (exit 3); echo $?
#### xtrace
exec 2>&1; set -x; a='x y'; echo "$a" b; f() { :; }; f $(echo c); [ -n "$a" ]; PS4='> '; set +x
#### cd
mkdir -p a/b; ln -s a/b l; r=$PWD; cd l; echo ${PWD#$r}; p=$(pwd -P); echo ${p#$r}; cd ..; echo "[${PWD#$r}]"; cd -P l/..; echo ${PWD#$r}; o=$(cd -); echo "[${o#$r}]"; cd none; echo $?; cd; [ $PWD = $HOME ] && echo home; cd a b; echo $?; cd ''; echo $?
#### folder-stack
mkdir a b; pushd a; pushd ../b; dirs -v; pushd; pushd +2; popd; popd; popd; echo $?
#### comments
echo a#b #c
# whole
echo "#" \# ${#}; echo a;#d
#### source-along-path
mkdir lib; echo 'echo found; set -- new' > lib/x.sh; PATH=$PWD/lib:$PATH; set -- old; . x.sh arg; echo $1
#### alias-chain
shopt -s expand_aliases; alias run='command ' hi='echo hi'
run hi there
