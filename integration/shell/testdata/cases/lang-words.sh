#### at-in-a-word
set -- a 'b c' ''; printf '[%s]' "x$@y" "$@" $@ "$*" $*
#### at-empty
set --; printf '[%s]' "$@" "$@$@" "a$@" "$*" "$@""" end
#### at-alternate
set -- 'a b' c; printf '[%s]' ${1+"$@"} "${@:+x}" "${*:-d}"; set --; printf '<%s>' ${1+"$@"} "${@:-}" z
#### array-guard
set -u; a=(); printf '[%s]' ${a[@]+"${a[@]}"} "${a[@]+"${a[@]}"}" "${a[@]}" x; a=('p q' r); printf '[%s]' ${a[@]+"${a[@]}"} "${a[@]:-}"
#### ifs-colon
IFS=:; x='a::b:'; printf '[%s]' $x; x=':a'; printf '<%s>' $x
#### ifs-mixed
IFS=' ,'; x=' a , b,,c ,'; printf '[%s]' $x
#### ifs-empty
set -- 'a b' c; IFS=; x='1 2'; printf '[%s]' $x $* "$*" $@
#### ifs-unset
unset IFS; set -- a b; x=$'1\t2\n3'; printf '[%s]' $x "$*"
#### ifs-join
a=(x y z); (IFS=,; echo "${a[*]}"; b="${a[*]}"; c="${a[@]}"; echo "$b" "$c")
#### split-around-quotes
x='a b '; y=' c'; printf '[%s]' $x"" ""$y $x$y "q"$y'r'
#### empty-words
e=; printf '[%s]' $e "$e" $e$e ''$e "$(true)" $(true) end
#### default-splitting
printf '[%s]' ${u:-a b} ${u:-"a b"} "${u:-a b}" ${u:-'a b' c} "${u:-'a b'}" "${u:-"a  b"}"
#### default-forms
e=; s=v; echo "${u-1}|${e-2}|${e:-3}|${s:-4}|${u+5}|${e+6}|${e:+7}|${s:+8}"
#### default-assign
: ${a:=1} ${b=2}; a=${a:=3}; echo $a $b; : "${c:=$a $b}"; echo "$c"
#### default-braces
echo "${u:-{\}}" "${u:-\"x\"}" ${u:-\a} "${u:-\a}"; v=${u:-{}}; echo "$v"
#### default-tilde
[ "${u:-~}" = '~' ] && x=${u:-~/a} && [ "$x" = "$HOME/a" ] && echo ok
#### error-if-unset
(: ${u:?is needed}; echo no) 2>&1; echo $?; (e=; : ${e?}; : ${e:?}) 2>&1; : ${u?}; echo no
#### nounset
set -u; (echo $u) 2>&1; echo $?; (echo $1) 2>&1; echo "$@" "${u:-ok}" ${#@}; echo $u; echo no
#### nounset-errexit
set -eu; echo $u
#### trim
p=/a/b.c/d.tar.gz; echo ${p#*/} ${p##*/} ${p%.*} ${p%%.*} ${p%/*} ${p#x} ${p%[a-z][a-z]}
#### trim-quoted
x='a*b*c'; y='*'; echo "${x#*"$y"}" "${x##$y}" "${x%\**}" "${x#'a*'}" "${x%"*c"}"
#### trim-space
x='  a b  '; x="${x#"${x%%[![:space:]]*}"}"; x="${x%"${x##*[![:space:]]}"}"; echo "[$x]"
#### trim-newlines
x=$'a\nb\nc'; echo "${x%%$'\n'*}" "${x##*$'\n'}" "${x//$'\n'/,}"
#### replace
x=a.b.c; echo ${x/./-} ${x//./-} ${x/#a/X} ${x/%c/X} ${x//.} ${x/#/p} ${x/%/s} ${x//[ab]/_} ${x/b*/}
#### replace-slash
p=a/b/c; echo ${p//\//_} "${p//\//\\/}" ${p//"/"/-} "${p/b/x/y}"
#### replace-ampersand
x=abc; r='&&'; echo ${x/b/[&]} ${x/b/\&} "${x/b/$r}" "${x/b/"$r"}" "${x//?/& }"
#### replace-quotes
x="it's \"q\""; echo "${x//\'/\'\\\'\'}" "${x//\"/\\\"}" "${x// /\ }"; y='a\b'; echo "${y//\\/\\\\}"
#### replace-empty
e=; x=ab; echo "[${e/*/x}]" "[${x/$e/y}]" "[${x//*/z}]" "[${u/#/x}]"
#### replace-array
a=(ab cb); printf '[%s]' "${a[@]/b/x y}" "${a[@]/#/-I}" "${a[*]%b}" "${a[@]^}"
#### substring
s=abcdefg; i=2; echo ${s:2} ${s:2:3} ${s: -3} ${s:(-3):2} ${s:0:-2} ${s:i+1:i} "[${s:9}]" ${s::2} "[${s:1:0}]" "[${s: -20}]" ${s:$i:$((i*2))}
#### substring-error
s=abc; echo ${s:2:-5}; echo same-line
echo next $?
#### slice-positional
set -- a b c d; echo "${@:2}" / "${@:2:2}" / "${@: -1}" / "${*:1:$#-1}" / "${!#}" / "${@:0:2}" / ${#} ${#@} ${#1}
#### case-change
x='hello wORLD'; echo "${x^} ${x^^} ${x,,} ${x^^[lo]} ${x@U} ${x@L} ${x@u}"
#### length-locale
x=héé; echo ${#x}; LC_ALL=C.UTF-8; echo ${#x} ${x:1:1} ${x^^} ${x%?}
#### indirect
a=b; b=val; arr=(1 2); r='arr[@]'; e='arr[1]'; set -- p q; n=2; echo ${!a} "${!r}" ${!e} ${!n} ${!a:-d} ${!a/a/o}; a=none; echo "[${!a-unset}]"
#### prefix-names
ab1=1 ab2=2; echo ${!ab*}; printf '[%s]' "${!ab@}"
#### transforms
x="it's"; t=$'a\tb'; e='a\nb'; declare -i n=3; a=(1 'x y'); echo ${x@Q} "${t@Q}" "${e@E}" ${n@a} "${n@A}" "${x@A}" "${a[@]@Q}" "${a[@]@A}" "[${u@Q}]"
#### ten-positionals
set -- 1 2 3 4 5 6 7 8 9 ten; echo ${10} $10
#### dollar-quotes
printf '%s|' $'a\tb' $'\x41\101\e[0m' $'it\'s' $'\cA' $'\q' $'a\0b' $"loc" | cat -v
#### backslashes
echo a\ b \$x "\$x \a \\ \" \`" 'a\b' \\ a\
b "c\
d" $ "$" a$ "$%"
#### tilde
t() { echo "${1/#$HOME/H}"; }; t ~; t ~/a; t "~"; t a~; t \~; x=~/a:~/b; echo "${x//$HOME/H}"; t ~nobody-here/x; y=$(echo a=~/z); echo ${y/$HOME/H}
#### braces
echo {a,b}{1,2} x{,y} {a,{b,c}}d {a} {} {a,b "{a,b}" \{a,b} {"a b",c}
#### brace-ranges
echo {1..5} {5..1..2} {01..03} {a..e..2} {-2..2} {1..2}{a..b} {1..a}; n=3; echo {1..$n}
#### brace-large
set -- {1..50000}; echo $# ${50000}
#### braces-with-variables
x=1; echo ${x}{a,b} {${x},2}z "$x"{,.bak}
#### substitution
x=$(printf 'a\n\n\n'); echo "[$x]" "$(echo "in $(echo "ner")")" `echo b\`echo c\`` "`echo \"q\"`"
#### substitution-status
x=$(exit 3); echo $?; echo $(exit 4); echo $?; x=$(exit 5) y=1; echo $?; $(exit 6); echo $?; false; x=1; echo $?
#### substitution-case
echo $(case a in a) echo m;; esac) $( (echo s) ) $(# comment )
echo c)
#### substitution-of-subshell
echo $((echo a; echo b) | cat); ((echo c); echo d)
#### substitution-file
printf 'a\nb\n' > f; x=$(<f); echo "$x"; y=$(<missing); echo $?
#### substitution-null
x=$(printf 'a\0b'); echo ${#x}
#### bad-substitution
if false; then echo ${(k)x} ${=y} ${a.b}; fi; echo ok; echo ${x!y}; echo no
echo $?
#### last-argument
echo a b; echo $_; mkdir -p d/e && cd $_ && basename $PWD
#### unicode-escapes
echo $'\u00e9' $'\u41'; printf '\u2713\n'; LC_ALL=C.UTF-8; printf '\u2713 %b\n' '\U1F600'; echo -e '\u00e9'
