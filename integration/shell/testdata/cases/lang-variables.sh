#### scope
x=g; f() { local x=f; g; echo $x; }; g() { echo $x; x=changed; }; f; echo $x
#### local-unset
x=g; f() { local x; echo "[${x-unset}]"; x=1; unset x; echo "[${x-unset}]"; }; f; echo $x
#### local-no-split
y='a b'; f() { local x=$y z=$(echo c d) w=*; echo "$x|$z|$w"; }; f; export e=$y; echo "$e"
#### local-status
f() { local x=$(false); echo $?; local y; y=$(false); echo $?; }; f; local z; echo $?
#### local-arrays
a=(g); f() { local -a a=(1 2); local -A m=([k]=v); local b=("$@"); echo ${a[1]} ${m[k]} ${#b[@]}; }; f x y; echo ${a[@]} "[${m[k]}]"
#### declare-global
f() { local v=l; declare -g v=g w=2; declare u=3; echo $v; declare -gA m=([a]=1); }; f; echo $v $w "[$u]" ${m[a]}
#### local-dash
f() { local -; set -u; echo $-; }; f; echo $-
#### prefix-assignment
x=1; x=2 echo $x; x=3 bash -c 'echo $x'; f() { echo $x; bash -c 'echo $x'; }; x=4 f; echo $x; a=1 b=$a bash -c 'echo $b'; x=5 eval 'echo $x'; x+=6 f
#### export
a=1; export b=2; bash -c 'echo "[$a$b]"'; export a; export -n b; bash -c 'echo "[$a$b]"'; set -a; c=3; set +a; d=4; bash -c 'echo $c$d'; export -p | grep ' [ac]='
#### export-local
export v=1; f() { local v=2; bash -c 'echo $v'; }; f
#### readonly
readonly r=1; r=2; echo no
echo $?; unset r; echo $? $r; (r=3 true); declare r=4; echo $?; readonly r; echo $?; f() { local r=5; echo $?; }; f
#### invalid-name
export 1a=b; echo $?; declare 'a b'=1; echo $?; read 1x <<< a; echo $?
#### set-positional
set a b c; shift; echo $@; shift 5; echo $? $#; set -- -x; echo $1; set --; echo $#; set -e x; echo $1 $-
#### options
set -euo pipefail; echo $-; set +e -o noglob; echo $-; [[ -o pipefail ]] && echo p; set +o | grep -c .; shopt -q extglob; echo $?; shopt -p nullglob; shopt -po nounset; shopt dotglob; set -o nope; echo $?
#### option-lists
set -o; shopt; shopt -s; echo $SHELLOPTS
#### specials
[ $$ = $(echo $$) ] && [ $BASHPID != $(echo $BASHPID) ] && echo pids; echo $0 $BASH_SUBSHELL $(echo $BASH_SUBSHELL) ${BASH_VERSINFO[0]}; SECONDS=100; echo $((SECONDS/50)); ((RANDOM<32768 && EPOCHSECONDS>0)) && echo r; RANDOM=1; a=$RANDOM; RANDOM=1; [ $a = $RANDOM ] && echo same
#### lineno
echo $LINENO
f() {
  echo $LINENO ${BASH_LINENO[0]} ${FUNCNAME[*]}
}
g() { f; }
g
eval 'echo $LINENO'
#### compgen
f() { :; }; zq1=1; export zq2=2; compgen -A function; compgen -v zq; compgen -e zq; compgen -W 'ab ac b' -- a; touch x.c; compgen -G '*.c'; compgen -G '*.h'; echo $?
#### getopts
p() { local OPTIND o; while getopts ab:c o; do echo "$o ${OPTARG-} $OPTIND"; done; shift $((OPTIND-1)); echo "rest $*"; }; p -a -b x -cbq f -a; p -z -- -a; p -b
#### getopts-quiet
set -- -x -n; while getopts :n: o; do echo "$o $OPTARG"; done; OPTIND=1; getopts v o -v; echo $o
#### umask
umask 077; touch f; mkdir d; ls -ld f d | cut -c1-10; umask -S; umask g+rx; umask; (umask 0); umask -p
