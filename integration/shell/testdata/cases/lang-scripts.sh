#### option-parser
parse() { local v=0 out= rest=(); while [[ $# -gt 0 ]]; do case "$1" in -v|--verbose) ((++v));; --out=*) out="${1#*=}";; -o) out=${2:?}; shift;; --) shift; rest+=("$@"); break;; -*) echo "bad $1" >&2; return 2;; *) rest+=("$1");; esac; shift; done; declare -p v out rest; }; parse -v a --out=x=y -v -- -b; parse -z; echo $?
#### script-folder
mkdir -p p/bin; cat > p/bin/run <<'E'
#!/bin/bash
set -Eeuo pipefail
IFS=$'\n\t'
readonly here="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." &>/dev/null && pwd -P)"
main() { echo "${here##*/} ${0##*/} $*"; }
if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi
E
chmod +x p/bin/run; p/bin/run a b; (. p/bin/run; echo sourced); cd p/bin && ./run c
#### env-file
printf '# c\nA=1\nB="two words"\n\nC=x=y\n' > .env; while IFS='=' read -r k v; do [[ $k =~ ^#.*$ || -z $k ]] && continue; echo "$k -> $v"; done < .env; (set -a; . ./.env; bash -c 'echo $B'); export $(grep -v '^#' .env | grep -v B | xargs); echo $C
#### retry
n=0; flaky() { ((++n >= 3)); }; for try in {1..5}; do if flaky; then echo "ok on $try"; break; fi; echo "failed $try"; done
#### table
printf '%-8s %5s %8s\n' NAME N PCT; for row in 'alpha 3 12.345' 'b 10 5'; do set -- $row; printf '%-8s %5d %7.1f%%\n' "$@"; done; printf '%*s\n' 10 '' | tr ' ' -
#### version-compare
newer() { local IFS=.; local -a a=($1) b=($2); for ((i = 0; i < 3; i++)); do ((10#${a[i]:-0} > 10#${b[i]:-0})) && return 0; ((10#${a[i]:-0} < 10#${b[i]:-0})) && return 1; done; return 1; }; newer 1.10.0 1.9 && echo a; newer 1.08 1.8.0 || echo b
#### rename-files
touch 'a 1.txt' b.TXT; for f in *.txt *.TXT; do n=${f// /_}; n=${n,,}; mv -- "$f" "${n%.txt}.md"; done; ls
#### find-loop
mkdir -p 'x y/z'; touch 'x y/z/a.c' b.c; n=0; while IFS= read -r -d '' f; do ((n += 1)); done < <(find . -name '*.c' -print0); echo $n
#### temporary-folder
(d=$(mktemp -d -p .); trap 'rm -rf "$d"' EXIT; touch "$d/f"; ls "$d"); ls
#### word-count
declare -A seen; while read -ra words; do for w in "${words[@]}"; do seen[${w,,}]=$(( ${seen[${w,,}]:-0} + 1 )); done; done <<< $'The cat\nthe Dog cat the'; for w in "${!seen[@]}"; do echo "${seen[$w]} $w"; done | sort -rn
#### url-encode
enc() { local s=$1 i c; for ((i = 0; i < ${#s}; i++)); do c=${s:i:1}; case $c in [a-zA-Z0-9.~_-]) printf %s "$c";; *) printf '%%%02X' "'$c";; esac; done; }; e=$(enc 'a b/é&'); echo $e; printf '%b\n' "${e//%/\\x}"
#### job-pool
for i in 1 2 3 4 5; do (echo $i > r$i; exit $((i == 4))) & pids+=($!); done; bad=0; for p in "${pids[@]}"; do wait $p || ((bad++)); done; echo $bad; cat r*
#### log-and-show
{ exec > >(tee log) 2>&1; echo a; echo b >&2; } | cat; cat log
#### capture-both
out=$( { echo o; echo e >&2; exit 3; } 2>&1 ); echo $? $out; { err=$( { echo o; echo e >&2; } 2>&1 >&3 ); } 3>&1; echo "[$err]"
#### generated-script
n=5; cat > g.sh <<E
#!/bin/sh
echo "fixed $n, late \$1, \$(echo "sub")"
E
sh g.sh arg
#### join-and-split
join() { local IFS=$1; shift; echo "$*"; }; join , a 'b c'; IFS=, read -ra p <<< 'x,,y z'; echo ${#p[@]} "${p[-1]}"; s=a/b/c; parts=(${s//\// }); echo ${parts[1]}
#### stack
s=(); push() { s+=("$1"); }; pop() { top=${s[-1]}; unset 's[-1]'; }; push a; push b; pop; push c; echo $top ${s[*]}; [[ " ${s[*]} " =~ " c " ]] && echo has
#### colours
RED='\033[0;31m'; NC=$'\e[0m'; echo -e "${RED}x${NC}" | cat -v; printf "${RED}%s${NC}\n" y | cat -v
#### json-by-hand
k=name; v='a "q"'; printf '{"%s": "%s", "n": %d}\n' "$k" "${v//\"/\\\"}" $((2#11)); echo "{\"a\": [$(printf '%s,' 1 2 | sed 's/,$//')]}"
#### command-in-array
cmd=(printf '%s|' 'a b'); [ -n "" ] && cmd+=(x); "${cmd[@]}" c; opts=(); "${cmd[0]}" ${opts[@]+"${opts[@]}"} 'z\n'; c='echo a  b'; $c
#### assignments-only
a=1 b=$((a+1)) c="$a$b"; echo $c; x=1 y=$(echo $x) > f; echo $y; ls; e=; $e; echo $?; $e echo ok; z=1 $e; echo $z
#### continued-lines
echo a \
  b &&
  echo c |
  # comment
  tr c d ||
  echo no; for i in 1 \
 2
do
 echo $i
done
#### keywords-as-words
echo if then done; do=1; echo $do in; for in in in; do echo $in; done; case in in in) echo m;; esac; echo { } [[ ]] !; x=time; echo $x
#### redirect-first
> f echo a; < f cat; 2>&1 echo b >> f c; cat f; echo 1 2>f; echo 3>f; echo a2>f; cat f
#### negation
! (exit 3); echo $?; ! [ -e none ] && echo a; if ! { false; }; then echo b; fi
#### array-in-prefix
f() { echo "$a"; }; a='(1 2)' f; IFS=, read -r x y <<< 'p,q'; echo "$x $y [$IFS]"
#### declare-with-redirect
f() { local a=1 b=2 2>/dev/null; echo $a$b; declare -p a >out; }; f; cat out; export X=1 > /dev/null; echo $X
#### array-of-globs-and-brackets
touch a1 b1; x=([ab]1 "[c]" [2]=z); y=([[:alpha:]]*); declare -p x y
#### arithmetic-in-test
n=5; if (( n % 2 == 1 && (n > 3 || n < 0) )); then echo odd; fi; [ $((n*2)) -eq 10 ] && echo ten; echo "$((n>3?1:0))$((${#n}+1))" $(( (n+1)*(n-1) )) $(((n+1)*2))
#### hash-in-arithmetic
set -- a b; x=abc; echo $(($# + 1)) $(( ${#x} * 2 )) $((16#ff)) $(( $#>1 )); b=2; echo $(($b#11))
#### empty-function-arguments
f() { echo $#; }; f ""; f $none; f "$none" ''; f "${none[@]}"; f "${none[*]}"; f "$@"
#### carriage-returns
eval "cat <<'E'"$'\na\r\nb\r\r\nE\ncat <<E\nc\r\nE\nprintf %s "d\r\n" \'e\r\n\'' | od -c
#### other-encodings
printf '# caf\351\necho "\351$1" '"'\\377'"' \350x\ncat <<E\n\352 \364\217\270\201\nE\n' > s; bash s a | od -c
