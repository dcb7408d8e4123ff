#### logout
logout; echo $?; bash -lc 'logout 3; echo no'; echo $?
#### prefix-declare
A=1 export B=2; echo $B; LC_ALL=C declare -p B; f() { IFS=: local x=a; echo $x; }; f
#### syntax-check
printf 'echo a\nif x\nfi\n' > s.sh; bash -n s.sh; echo $?; bash s.sh; echo 'echo ok' > t.sh; bash -n t.sh && echo fine
#### nextjs-paths
mkdir -p 'app/[id]' 'app/(auth)' 'app/[...slug]' 'app/[[...all]]'; touch app/[id]/page.tsx app/\(auth\)/x app/[...slug]/y app/[[...all]]/z; ls app/[id]/page.tsx app/[...slug] app/[[...all]]; ls "app/(auth)"; echo app/*/*; echo pkg[extra] a[0] foo[] [a-] x[!] [z-a] [[:foo:]]
#### urls-unquoted
echo http://a/b?x=1 a#b #c
echo {} {a} {a..} @{u} HEAD~1 HEAD^ stash@{0} HEAD@{1.day.ago} ~nouser a=~/x %{http_code} {1..3}.{js,ts} {,.bak} {"a":1,"b":2} \{a,b\} | sed "s|$HOME|H|"
#### bang-things
echo "hi!" 'a!b' ! !x a!; [ ! -f x ] && echo n; if ! [ -f x ]; then echo m; fi; if !(false); then echo p; fi
#### env-file
printf 'A=1\n# c\nB="x y"\n\nexport C=3\nD=a#b\n' > .env; set -a; . ./.env; set +a; env | grep '^[A-D]=' | sort; unset A B C D; export $(grep -v '^#' .env | grep -v B= | xargs); echo $A $D
#### env-file-loop
printf 'A=1\nB=x=y\n#c\nC=' > e; while IFS='=' read -r k v || [ -n "$k" ]; do [[ $k =~ ^#.*$ || -z $k ]] && continue; export "$k=$v"; declare -p "$k"; done < e
#### regexes
for p in '^v?([0-9]+)\.([0-9]+)(-[a-z.]+)?$' '^[[:space:]]*$' '\bv1' '^(feat|fix)(\(.+\))?!?: .{1,50}' '\d+' '[\w]' '^[^]]+$' 'a{,2}' '(a)\1' 'a|' '()' '[[.-.]]' '\.'; do for s in v1.2-rc 'fix(a): b' aa ''; do [[ $s =~ $p ]]; printf '%s%s ' $? "${BASH_REMATCH[1]}"; done; echo "$p"; done
#### regex-inline
[[ "a b" =~ ^a\ b$ ]] && echo 1; [[ "a(b)" =~ \((.*)\) ]] && echo ${BASH_REMATCH[1]}; [[ 'k: "v"' =~ \"([^\"]+)\" ]] && echo ${BASH_REMATCH[1]}; [[ ab =~ (a|b)+ && x == x ]] && echo 2; [[ " a " =~ " a " ]] && echo 3; [[ 'a<b' =~ a\<b ]] && echo 4; [[ "a b" =~ ^(a b)$ ]] && echo 5; [[ a/b =~ ^[^/]+/[^/]+$ ]] && echo 6;  [[ '#x' =~ ^#[a-z] ]] && echo 7; [[ "x'y" =~ [\'\"] ]] && echo 8
#### trim-idioms
s='  a b  '; t="${s#"${s%%[![:space:]]*}"}"; t="${t%"${t##*[![:space:]]}"}"; echo "[$t]"; p=/a/b.tar.gz; echo ${p%/*} ${p##*/} ${p%%.*} ${p#*.} ${p//\//_} ${p/#\//~} ${p: -2} ${p:(-2):1} "${p//[^a-z]/}" ${p^^} "${p//./\\.}" "${p//'/'/"'"}" | sed "s|$HOME|H|"; v=$'a\r\n'; printf %q "${v//$'\r'/}"
#### json-escape
s=$'a"b\\c\n\td'; s=${s//\\/\\\\}; s=${s//\"/\\\"}; s=${s//$'\n'/\\n}; s=${s//$'\t'/\\t}; echo "$s"; h='<a&b>'; h=${h//&/&amp;}; h=${h//</\&lt;}; echo "$h" "${h//>/"&gt;"}"
#### invalid-bytes
s=$'a\xffb.c'; printf '%s|' "${s%.*}" "${s#*$'\xff'}" "${s/$'\xff'/X}" "${s/?b/X}" ${#s} "${s//[$'\xff']/}" | od -c | head -3; case $s in *$'\xff'*) echo y;; *) echo n;; esac; touch $'n\xe9.txt'; ls n*.txt $'n\xe9'* | wc -l
#### unicode-classes
LC_ALL=C.UTF-8; s='Éa ü'; echo "${s//[[:alpha:]]/x}" "${s//[[:upper:]]/U}" ${s,,}; [[ é =~ ^[[:alpha:]]$ ]] && echo alpha; printf '%-5s|%5.1s|\n' é ü | od -c | head -2
#### retry-loop
n=0; try() { ((++n >= 3)); }; for i in $(seq 1 5); do try && break || { echo "retry $i"; sleep 0.01; }; done; until [ $((n--)) -le 0 ]; do printf .; done; echo; SECONDS=0; while (( SECONDS < 0 )); do :; done; echo $n
#### swap-streams
f() { echo out; echo err >&2; return 3; }; e=$(f 2>&1 >/dev/null); echo $e $?; { o=$(f 2>&3); } 3>&1; echo $o; f 3>&1 1>&2 2>&3 | tr a-z A-Z; f &>> l; f >& m; cat l m; f 2>&1 | tail -1; echo "${PIPESTATUS[@]}"
#### long-options
p() { while [[ $# -gt 0 ]]; do case "$1" in -h|--help) echo help; shift;; --out=*) echo "${1#*=}"; shift;; -o) echo "$2"; shift 2 || break;; --) shift; break;; -*) echo "bad $1" >&2; return 2;; *) echo pos $1; shift;; esac; done; echo rest $*; }; p -h --out=a x -o b -- c d; p -o; p -z
#### assoc-counts
declare -A c; for w in a b a 'c d' "it's" 'x]' '$y' '*' @ a-b 1+1; do ((c[$w]++)); done 2>&1; for k in "${!c[@]}"; do echo "$k=${c[$k]}"; done | sort; k='c d'; [[ -v c[$k] ]] && echo has; unset 'c[$k]'; unset "c[a]"; c[z]=$(( ${c[z]:-0} + 1 )); echo ${#c[@]}
#### array-ops
a=(c a 'b b'); IFS=$'\n' s=($(sort <<<"${a[*]}")); unset IFS; declare -p s; echo "${a[@]/#/-I}" "${a[@]: -1}" "${a[-1]}" "${#a[2]}"; (IFS=,; echo "${a[*]}"); a=("${a[@]:1}"); unset 'a[-1]'; declare -p a; readarray -td, p <<<"x,y"; declare -p p; printf '%s\n' "${e[@]}" | wc -l; set -u; echo "${e[@]}" ${#a[@]}; a+=([5]=x y); echo ${!a[@]}
#### find-print0
mkdir -p 'a b'; touch 'a b/c d.txt' e.txt; while IFS= read -r -d '' f; do mv -- "$f" "${f%.txt}.md"; done < <(find . -name '*.txt' -print0); shopt -s globstar nullglob; echo **/*.md *.none; mapfile -d '' l < <(find . -type f -print0 | sort -z); echo ${#l[@]}
#### extglobs
shopt -s extglob
touch a.js b.ts c.test.ts .h; mkdir d; echo !(*.ts) *.@(js|ts) !(*.test).ts !(d|a.js); v=007; echo ${v##+(0)} "${v//+([0-9])/n}"; case 12 in +([0-9])) echo num;; esac
#### arithmetic-misc
m=08; echo $((10#$m)) $((2**10)) $((7/2)) $((-7%3)) $[1+2] $(( 1 < 2 ? 5 : 6 )); n=' 3 '; echo $((n+1)) $(( $(echo 4) * 2 )) $(("$n" + 1)); i=0; set -e; ((i++)) || echo zero; : $((i+=2)); declare -i k=5; k+=2; echo $k; e=; echo $((e+1)) $(( $e + 1 )); echo $((1,2)); echo $(( 1 +
 2 )); echo $((0x$m)) $((16#ff))
#### subshell-arith-ambiguity
x=$((echo a; echo b) | wc -l); echo $x; ((echo c); echo d); ( (echo e) ); echo $( (echo f) )
#### case-forms
for x in a.js B 1 '' 'a b' -; do case $x in (*.js|*.ts) echo code;; [[:upper:]]) echo up;& [0-9]) echo fall;;& ""|-) echo empty ;; *\ *) echo sp;; *) echo other
esac; done; y=$(case a in a) echo in;; esac); echo $y
#### function-forms
function a { echo 1; }; function b() { echo 2; }; c() ( echo 3 ); d-e.f::g() { echo 4; }; h() if true; then echo 5; fi; i()
{ echo 6; }; a; b; c; d-e.f::g; h; i; test() { echo 7; }; test; unset -f test; ls() { command ls "$@"; }; ls; j() { echo 8; } > o; j; cat o
#### keywords-as-words
echo if then done fi { } [[ ]] in; for do in do; do echo $do; done; time=1 function=2; echo $time$function; \time true 2>/dev/null >&2; for i; do echo no; done; for i in; do echo no; done; for ((;;)) { break; }; for x in a; { echo $x; }
#### xargs-function
f() { echo "<$1>"; }; export -f f; printf 'a\nb\n' | xargs -I{} bash -c 'f "$@"' _ {}; find . -maxdepth 0 -exec sh -c 'for x; do echo "$x"; done' sh {} +; env | grep -c BASH_FUNC
#### indirect
a_1=x; n=a_1; echo ${!n} ${!a_@}; declare -n r=a_1; r=y; echo $a_1; declare "v_$n=3"; echo $v_a_1; printf -v "$n" z; eval "echo \$$n"; set -- p q; echo ${!#} "${@: -1}" "${@:1:$#-1}" ${*:2}; f() { local -n o=$1; o+=(k); }; l=(); f l; echo ${l[0]}; echo "${!nosuch:-d}"
#### select-menu
select x in a b; do echo $x; break; done <<< 2
#### pushd-things
mkdir -p a/b; pushd a > /dev/null; pushd b; popd; popd > /dev/null; cd a/b; cd - > /dev/null; cd ~/a && cd ..//a/./b/ && echo ${PWD#$HOME}; cd ""; cd -P ..; cd a b
#### alias-things
shopt -s expand_aliases; alias ll='ls -a' e='echo '
ll; e ll; alias; type ll; unalias ll
ll
#### empty-things
x=; $x; echo $?; "$x"; echo $?; > f; ls; $(exit 3); echo $?; x=$(exit 4) y=1; echo $?; eval; eval ''; {  :; }; bash -c ''; bash -c '# c'; echo $?
#### big-quote-mix
echo 'a'\''b' "a'b" 'a"b' "a\"b" "\$x \a \\" $'\u00e9\x41\'' $"loc" "$(echo "a \"b\" $(echo 'c"d')")" "`echo \"q\"`" "${u:-"a b"}" "${u:-it's}'}" \" a\ b
#### glob-order
touch B a _c 10 9 .d; echo *; echo [a-z]* ; echo .*; echo */; echo [!a]*; echo {a,B}*; echo ./*[0-9]
#### test-forms
touch f; ln -s f l; ln -s no dead; [ -e dead ]; echo $?; [ -L dead -a ! -d f ]; echo $?; [[ f -ef l && ( -s f || -r f ) ]]; echo $?; [[ 10 > 9 ]]; echo $?; [[ 010 -eq 8 ]]; echo $?; [[ abc -eq 0 ]]; echo $?; [ "" -eq 0 ]; echo $?; [[ ! ! a ]]; echo $?; [[
 a == a &&
 b != c
]]; echo $?; [[ -z "" || $(echo x >&2) ]]; [ -n ]; echo $?; [[ -f *.x ]]; echo $?; [[ a == @(a|b) ]]; echo $?
#### local-scope
x=g; f() { local x; echo "[${x-unset}]"; local y=1 z=$y; echo "[$z]"; declare -g G=1; local -A m; m[a]=1; local -r c=1; g; echo $x; local; }; g() { x=dyn; }; f; echo $x $G
#### export-forms
export PATH="$PWD/x:$PATH" A=1; export -n A; export B+=x; export -p | grep ' B='; export "C=a b" 'D'=2; echo $C$D; v='E=1 F=2'; export $v; echo $E$F; export G=$v; echo "$G"; builtin export H=$v; echo "$H"; export a[0]=1; export I=(1 2); typeset -l L=AB; echo $L
#### let-forms
let 'a = 1 + 2' b=a*2 "c = b << 1"; let a++; let a+=1 > /dev/null; echo $a $b $c; let "d = (a + 1) % 4"; echo $d; let e=a**2; echo $e; x=5; let y=$x/2 && echo $y; let z=-1; echo $z
#### array-assign-forms
a=( [2]=x y [0]=z ); declare -p a; a[10]=k; unset 'a[10]'; a+=(n); unset 'a[0]'; echo ${!a[@]} ${a[-1]} "${a[@]:3}" ${a[@]: -2:1}; b=(1 2 3); unset 'b[0]' 'b[2]' 'b[1]'; b+=(q); declare -p b; c=(--a=1 b=2 -x "$HOME2" {1,2}); echo ${c[@]}; d=($(echo a)b); d[1+1]=c; d[${#d[@]}]=e; declare -p d; a=s; echo ${a[@]}
#### append-long
printf -v p %300s; declare -A m; for k in a b a b; do m[$k]+=$p$k; done; m[a]=r; m[a]+=s; t=$p; t+=x; u=$t; t+=y; (t+=z; echo ${t: -3}); t+=w; echo ${m[a]} ${#m[b]} ${u: -1} ${t: -3}
#### assign-oddities
a=1 b=$a; echo $b; a= b=; c=a=b; d==; echo $c $d; e=a\ b f=* g={a,b} h=#x; echo "$e $f $g $h"; i = 1; 1j=2; k-l=3; m.n=4 true; A=1 B=2 bash -c 'echo $A$B'; x=$'a\tb'"c"'d'; echo "$x"
#### redirect-oddities
echo a >f b; cat f; echo 1 2>f; echo 1 2 >f; cat f; echo a2>f; cat f; >g echo c; cat g; <g cat; echo d >|g; echo e 1>&2 2>/dev/null; x='a b'; echo f > $x; echo g > ""; echo h >&-; echo i &>/dev/null; echo j 2>&1>/dev/null; echo k >>f>>g; echo l >nul; echo m->n; ls; echo a=>b; cat b; cat <<<a <<<b
#### redirect-compound
for i in 1 2; do echo $i; done > f 2>&1; if true; then cat; fi < f; [[ a ]] > g; ((1)) 2>/dev/null; case a in a) echo c;; esac >> f; { echo a; echo b; } | tac
#### pip-specs
echo foo>=1.0; ls; echo "bar>=2" baz==3 'q[x]' r~=1 @s/t@^1.2 u@latest; echo List<String> x; echo next
#### parameter-forms
v=Hello.World; echo ${v:0:1} ${v: -5} ${v::5} "${v:1:-1}" ${v,} ${v^^[lo]} ${v@U} ${#v} ${v/o} ${v//o/} ${v/%d/D} ${v:$((1+1)):${#v}-4} ${v:i++:1} ${u:=d} $u ${10-x} ${#} ${#@} ${#*} "${v#"H"}" ${v%%[.]*} ${?} ${v:+-f $v} ${v//[A-Z]/_&} ${v/./\/} ${u:-${w:-${v:0:2}}} ${v:1?2:3:1}
#### parameter-braces
v=a; echo "${u:-{\}}" ${u:-{a,b}} "${u:-{"k": 1\}}" "${v:-{}}" "${v//a/{x\}}" "${u:-'a'}" ${u:-'a b'} "${v/a/'b'}" "${v#'a'}" "${u:-\"q\"}" "${u:-\a\$}" "${u:-$'\t'}" ${u:-~} | sed "s|$HOME|H|"
#### zsh-isms
echo ${(U)x}; echo a
echo ${=x}; echo b
echo $a[1] ${a:h}
#### eval-wrapped
eval 'cat <<'"'"'EOF'"'"'
a $b
EOF' < /dev/null && pwd -P >| cwd; eval 'echo a # c' \< /dev/null; eval "false; (exit 3)"; echo $?; eval 'if' 2>/dev/null; echo $?; eval 'echo a &' && wait
#### pipeline-status
false | true; echo ${PIPESTATUS[@]}; ! false | false; echo $? ${PIPESTATUS[@]}; (exit 2) | (exit 3); s=("${PIPESTATUS[@]}"); echo ${s[@]}; { false | true; }; echo ${PIPESTATUS[@]}; x=$(false | true); echo ${PIPESTATUS[@]}; nosuch 2>/dev/null | cat; echo ${PIPESTATUS[0]}; if false | true; then echo ${PIPESTATUS[0]}; fi; n=0; echo a | while read l; do n=1; done; echo $n; shopt -s lastpipe; echo a | read l; echo $l
#### read-chunks
printf 'abcdef' | while read -rn2 c; do echo $c; done; printf 'a,b,' | while read -d, x; do echo $x; done; read -N3 x <<< $'a\nb'; echo "$x"; read -a a <<< ' 1  2 '; echo ${#a[@]}; IFS=, read -ra a <<< 'a,,b,'; echo ${#a[@]}; read x y <<< 'a\ b c'; echo $x; printf 'a\r\n' | { IFS=$'\r' read x; echo ${#x}; }; while read -r a <&3 && read -r b <&4; do echo $a$b; done 3< <(seq 2) 4< <(seq 3); read -s -e -i d x <<< q; echo $x; IFS='|' read a b <<< 'x| y |z'; echo "$b"; read -r 1x <<< a
#### getopts-forms
f() { local OPTIND o; while getopts ':vf:' o; do case $o in :) echo miss $OPTARG;; \?) echo bad $OPTARG;; *) echo $o $OPTARG;; esac; done; shift $((OPTIND-1)); echo "$@"; }; f -vv -fa -f b -x c -v; f -f; f --long; f -- -v
#### version-compare
v() { local IFS=.; local -a a=($1) b=($2); for ((i=0; i<${#a[@]} || i<${#b[@]}; i++)); do ((10#${a[i]:-0} > 10#${b[i]:-0})) && return 1; ((10#${a[i]:-0} < 10#${b[i]:-0})) && return 2; done; return 0; }; v 1.08 1.9; echo $?; v 2 2.0; echo $?
#### url-encode
u() { local LC_ALL=C c; for ((i=0;i<${#1};i++)); do c=${1:i:1}; case $c in [a-zA-Z0-9.~_-]) printf %s "$c";; *) printf '%%%02X' "'$c";; esac; done; echo; }; u 'a b/é?'; d='a%20b+%C3%A9'; d=${d//+/ }; printf '%b\n' "${d//%/\\x}"; printf "\\$(printf %03o 65)\n"; printf '%d\n' "'é"; LC_ALL=C; printf '%d\n' "'é"
#### table-print
printf '%-10s %5s\n' NAME N a 1 'long name here' 22; printf '%.0s-' {1..10}; echo; printf '%s\n' "${u:--}"; printf '%3d%%\r\n' 5 | od -c | head -1; R='\033[31m'; echo -e "${R}x\e[0m \u2713 \U1F600 \xe2\x9c\x93" | cat -v; printf "$R%s\n" a | cat -v; printf '%s %s\n' a; printf '%-*s|\n' 4 a; printf '100%\n'; printf -- '--%s\n' a; printf '%5.1f %d\n' 1e2 ' 3'; printf '%03d\n' $((10#09)); printf '%.2f\n' "" 1,5
#### glob-places
mkdir -p a/b .h; touch a/x.c a/b/y.c .h/z.c 'a/s p.c'; for f in a/*.c; do echo "$f"; done; echo **/*.c; shopt -s globstar; echo ** ; echo a/**/ ; echo ./**/*.{c,h}; d=a; echo "$d"/*.c $d/"*".c; p='a/*.c'; echo $p "$p"; echo a//*.c */b/../x.c a/?.c; shopt -s dotglob; echo */*.c; shopt -s nocaseglob; echo A/X.* a/X.*; echo hi > a/x*; cat a/x.c; echo .[!.]* ..?*; shopt -s failglob; echo no*; echo after
#### source-things
echo 'echo "$# $1 ${BASH_SOURCE[0]} $0"; return 3; echo no' > l; . ./l a; echo $?; set -- z; source l; source <(echo v=1); echo $v; source /dev/stdin <<< 'w=2'; echo $w; : > e; false; . ./e; echo $?; echo 'declare q=1' > m; f() { . ./m; }; f; echo "[$q]"
#### positional-things
set -- a 'b c' ''; printf '[%s]' "$@" "x$@y" "${@:2}" "${@/b/z}" "${@%c}" ${#1} "${@:0:1}"; echo; for a; do echo "<$a>"; done; set -- "$@" d; shift $#; echo $#; set -- {1..11}; echo $10 ${11}; set -; set --; echo "${1+x}" "${*:-none}" "${@:-none}"
#### integer-attrs
declare -i n; n=1+2; n+=3; echo $n; declare -ia a=(1+1 2*3); echo ${a[@]}; declare -u U=a; U+=b; declare -r R=1; (R=2) 2>/dev/null; echo $? $U; declare -p nosuch 2>/dev/null || echo none; readonly -p | grep ' R='; declare -x E; env | grep -c ^E=; declare -A m; declare -p m; m=(); declare -p m; echo ${m[@]@Q} ${n@a} ${n@A}
#### seq-and-braces
echo {01..03} {a..e..2} {3..1} {1..10..4} {-1..1} a{b,c{d,e}}f {a,b}{1,2} x{,}; n=3; echo {1..$n} "{a,b}" {a,"b c"} ${n}{x,y} {$n,4} {a..c}.{1..2} {A..C} {1..a} {{a,b}} {a,b {.,..}/x; mkdir -p s/{a,b}/{c,d}; cp /dev/null s/f; mv s/f{,.bak}; ls s
#### time-keyword
exec 2>/dev/null; time (echo a) 2>/dev/null | cat; time { echo b; } ; time echo c | cat; ! time false; time for i in 1; do :; done
#### special-chars
echo “quoted” ‘a’ — é→ü a b; x=é; echo ${x}é $xé; é=1; echo 😀#; f→() { echo fn; }; f→
#### semicolons
echo a;echo b&&echo c||echo d;{ echo e;};(echo f);if true;then echo g;fi;for i in 1;do echo h;done;echo i&wait;echo j|cat;echo {;echo };[[ a ]]&&echo k;while false;do :;done; if (true) then echo l; fi; { (echo m) }; if [[ a ]] then echo n; fi; for i in 1; do { echo o; } done
#### function-return
f() { return 256; }; f; echo $?; f() { return -1; }; f; echo $?; f() { false; return; }; f; echo $?; f() { for i in 1 2; do while :; do return 4; done; done; }; f; echo $?; f() { echo a | { return 5; }; echo $?; (return 6); echo $?; }; f; for i in 1 2; do for j in 1 2; do continue 2; done; echo no; done; for i in 1; do (break) 2>/dev/null; echo in; done; fib() { (($1 < 2)) && echo $1 || echo $(( $(fib $(($1-1))) + $(fib $(($1-2))) )); }; fib 6
#### umask-things
umask 077; : > a; mkdir d; (umask 022; touch b); stat -c %a a d b; umask
#### empty-items-under-a-separator
IFS=:; set -- a '' b: ''; l=('' c '' d); printf '[%s]' $* x$@y ${l[@]} "${l[*]}" "$@"; v=$@ w=$*; echo "$v $w"; set --; printf '[%s]' $@ "$@" k$*
#### time-in-a-posix-zone
TZ=EST5 printf "%(%H)T\n" 0
