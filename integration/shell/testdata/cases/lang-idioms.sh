#### xtrace-compound
set -x; exec 2>&1; for i in 1; do :; done; case a in a) ;; esac; x=; y=(1 2); z+=a; [[ a == a* ]]; ((1+1)); f(){ local v=2; }; f; A=1 true
#### function-layout
f() { for i in 1 2; do echo $i; done; case $1 in a|b) echo x;; *) ;; esac; echo a > f 2>&1; cat <<< x | wc -l && true; x=$(ls); }; declare -f f
#### nested-defaults
echo "${x:=a b}" ${#x} "${x@U}"; unset x; echo "${x-${y:-"in ner"}}" "${x:-$'a\tb'}" "${x:-$(echo "a  b")}"
#### array-operators
a=(1 2 3); echo "${a[@]:(-2)}" "${a[*]/%/,}" "${#a}" "${a[@]: -1:1}" ${a[$((1))]} ${a[1+1]} "${!a[*]}"; for i in "${!a[@]}"; do echo -n $i; done
#### tab-fields
while IFS=$'\t' read -r a b c; do echo "[$a][$b][$c]"; done <<< $'1\t\t3'
#### error-trap-lines
trap 'echo "L$LINENO"' ERR
f() {
 false
}
set -E
f
x=$(false)
(false)
#### unbound-element
exec 2>&1; set -u; a=(); echo "${a[0]}"
#### brace-mix
echo {a..c}{1..2}.txt {1..10..3} {z..v} {001..003} {a,b}_{c,d} ~+ | sed "s|$PWD|P|"
#### source-names
f() { echo "${FUNCNAME[@]}" "${#BASH_SOURCE[@]}"; }; f; echo "[${BASH_SOURCE[0]}]" "[${BASH_SOURCE:-$0}]"
#### read-options
read -p "prompt: " x <<< hi; echo $x; read -t 1 -r y < /dev/null; echo $?; read -rsn1 k <<< q; echo $k
#### split-and-join
s="a,b,c"; IFS=',' read -ra p <<< "$s"; printf '%s\n' "${p[@]}" | tac | paste -sd,; echo "${s//,/$'\n'}" | wc -l; echo "${s%%,*}|${s##*,}"
#### heredoc-expansions
cat <<EOF
${x:-"d"} $(echo "a") `echo b` \`c\` $'x' ${y:-'q'} $((1+1)) \
z
EOF
#### regex-specials
if [[ "a b" =~ ^(a)\ (b)$ ]]; then echo ${BASH_REMATCH[@]}; fi; re='^[0-9]+(\.[0-9]+)?$'; [[ 1.5 =~ $re ]] && echo n; [[ "x]" =~ [][] ]] && echo br; [[ a-b =~ ^[a-z\-]+$ ]] && echo d; [[ "a(b" =~ \( ]] && echo p; [[ foo =~ ^(foo|bar)$ ]] && echo alt; [[ a =~ ^[^\ ]+$ ]] && echo sp; [[ 'a"' =~ \"$ ]] && echo q; [[ 'a;b' =~ (\;|\&) ]] && echo s; [[ "<a>" =~ \<([a-z]+)\> ]] && echo ${BASH_REMATCH[1]}
#### attributes
declare -i x=5; x+=1; declare -r y=1; declare -x e=2; declare +x e; declare -p x y e; typeset -u U=ab; U+=c; echo $U; declare -A a=( ["k 1"]=v ); for k in "${!a[@]}"; do echo "$k"; done
#### errexit-contexts
( set -e; f() { false; echo no; }; if f; then echo yes; fi; x=$(f); echo $x; f | cat; echo end; f; echo never ); echo $?
#### printf-mix
printf '%s\n' "$(printf '%q' "$(printf 'a\tb')")"; printf '%05s|%5c|%-5d|%+s\n' a b 3 c; printf '%x %o %e\n' 255 8 0; printf '%s %s\n' a; printf "%'d\n" 1000; printf '%.3s|%10.2s|\n' abcdef xyz; printf '%i\n' 0x10; printf '%5.1f%%\n' 99.95
#### mapfile-edges
echo $'a\nb' | mapfile -t x; echo ${#x[@]}; readarray -t l < <(echo); echo ${#l[@]}; readarray -td, c <<< 'a,b'; declare -p c
#### loop-forms
i=0; while :; do i=$((i+1)); [ $i -ge 3 ] && break; done; echo $i; until false; do break; done; for x; do :; done; for ((i=0;i<2;i++)) { echo $i; }; for i in a b; { echo $i; }
#### quoting-mix
x=5; echo "$x"'$x'"'$x'" '"'$x'"' "\\$x" "a"#b "!x" a=b=c \"; echo "${x}_y" "$x.y" "$x[0]" "${x}[0]" $x- "$-x" | sed 's/hBc/F/'
#### environment
a=1; unset a b; echo "${a+set}"; export A=1; env | grep -c '^A='; env -i B=2 bash -c 'echo $A$B'; printenv A; export -n A; printenv A; echo $?
#### timeout-of-a-shell
timeout 0.1 bash -c 'while :; do sleep 0.01; done'; echo $?; timeout 5 sh -c 'exit 4'; echo $?
#### ways-to-run-a-script
echo 'echo $0 $#' > s; bash ./s a b; bash -x s 2>&1; sh < s; cat s | bash -s -- -a b; bash -c '. ./s' name x; bash -euo pipefail s
#### several-heredocs
cat <<-'A' <<B
	x
	A
y
B
cat 3<<C <&3
z
C
#### numbers-from-output
x=$(( $(printf '3\n') * 2 )); echo $x; n=$(echo a b | wc -w); echo $((n+1)); y=" 4 "; echo $((y)); z=$'1\n'; echo $((z+1)); echo $((-x)) $((+x)) $((x<0?-x:x))
#### function-names
function a.b { echo 1; }; a.b; f() { echo "$*"; }; IFS=-; f a b; unset IFS; :() { echo colon; }; :; 1x() { echo n; }; 1x
#### special-parameters
echo ${#} ${##} ${#-} ${?} ${!} "${@}" ${*} ${0##*/} ${1:-none} ${#1} ${-+x}; set -- abc; echo ${1:1} ${1^} ${@^^} ${@#a} ${*%c} ${#*}
#### nullglob
shopt -s nullglob; a=(*.none); echo ${#a[@]}; for f in *.x; do echo no; done; ls *.none; shopt -u nullglob; a=(*.none); echo $a; [ -e *.none ]; echo $?
#### parentheses-in-substitutions
echo "a $(echo "b $(echo 'c)' ")")") d"; echo $(echo \)) $(echo ')'); echo "$(echo "#")"; echo $(echo a # c
)
#### heredoc-closed-with-the-substitution
v=$(cat <<EOF
a)
EOF
); echo $v; w=$(cat <<EOF
b
EOF); echo $w
#### substring-arithmetic
x=abc; echo ${x:1:1}${x: -1} ${x:${#x}-1} ${x:0:${#x}-1} ${x:1:-1} ${x:x>0?1:2} ${x:(1)}
#### map-arithmetic
declare -A m=([a]=1); m[a]+=2; ((m[b]++)); : $((m[c]+=3)); m[d]=$((m[b]+1)); k=z; ((m[$k]=1, m[k]=2)); let "m[e]=5"; declare -p m; unset m[a]; echo ${#m[@]}; n=m; declare -n r=$n; echo "${!r[@]}"
#### echo-edges
echo -e 'a\\nb' "\a" | od -c; echo "-n"; echo -n -e 'x\n'; echo -en; echo --help; echo '\c'
#### array-resets
x=(); x[5]=a; x+=(b); echo ${!x[@]}; x=(); echo ${#x[@]}; x=([2]=a b [1]=c); echo ${x[@]}; y=("${x[@]:1}"); echo ${y[@]}; z=(a); z=b; echo ${z[@]}; unset 'z[@]'; echo ${#z[@]}
#### case-forms
a=x; case $a in (x) echo p ;; esac; case "" in "") echo e; esac; case a in a) esac; case 'a b' in a\ b) echo s;; esac; case x in x)
 echo nl
 ;;
esac
#### exports-and-redirections
f=a; f=b echo x > $f; ls; v=(1 2); IFS=, read a b <<< "${v[*]}"; echo "[$a][$b]"
#### not-found-handler
command_not_found_handle() { echo "no $1 $2"; x=1; return 5; }; zork a; echo $? $x; ./zork 2> /dev/null; echo $?
#### scheduling-hints
nice -n 5 echo a; nice -5 echo b; nice echo c; echo d | stdbuf -oL -e0 cat; stdbuf -o L false; echo $?
