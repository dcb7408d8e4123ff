#### strings
[ a = a ] && [ a != b ] && [ -z '' ] && [ -n x ] && [ x ] && [ ! '' ] && [ a \< b ] && echo ok; [ ]; echo $?; [ -n ]; echo $?; [ ! = x ]; echo $?; [ -f = -f ]; echo $?
#### numbers
[ 2 -lt 10 ] && [ ' 3' -eq 3 ] && [ -1 -le 0 ] && [ 010 -eq 10 ] && echo ok; [ a -eq 1 ] 2>&1; echo $?; [ '' -gt 1 ]; echo $?; [ -gt 1 ] 2>&1; [ a b c d e ] 2>&1; [ a = a; echo $?
#### connectives
[ a -a '' -o b ]; echo $?; [ ! a = b -a \( 1 -eq 2 -o x \) ]; echo $?; test a = b -o c = c; echo $?; [ ! -e none -a -d . ]; echo $?
#### files
touch e; echo x > f; mkdir d; ln -s f l; ln -s none b; mkfifo p; chmod +x f; for o in e f d s L x p; do for n in e f d l b p none ''; do test -$o "$n" && printf 1 || printf 0; done; echo; done; [ -c /dev/null ] && [ f -ef l ] && [ f -nt none ] && [ none -ot f ] && [ -x /bin/sh ] && echo ok
#### descriptors
[ -t 0 ] || [ -t 1 ] || echo none; echo | [ -p /dev/stdin ] && echo pipe; [ -e /dev/fd/7 ] || echo closed
#### double-precedence
[[ ! -e none && -e none ]]; echo $?; [[ -e none && a || b ]]; echo $?; [[ a || '' && '' ]]; echo $?; [[ ! a || b ]]; echo $?; [[ ! ( a && '' ) && ! '' ]]; echo $?; [[ ! a == b && ! c == c ]]; echo $?
#### double-patterns
x='a b.c'; p='*.c'; [[ $x == *.c ]] && [[ $x == $p ]] && [[ $x != "$p" ]] && [[ $x == "a "* ]] && [[ $x == @(a|z)* ]] && [[ $x == !(*.h) ]] && [[ $u == '' ]] && [[ b > a ]] && echo ok
#### double-numbers
n=3; [[ n -eq 1+2 ]] && [[ $u -eq 0 ]] && [[ 010 -eq 8 ]] && echo ok
#### regex-groups
[[ v1.22.3 =~ ^v([0-9]+)\.([0-9]+)(-x)? ]]; declare -p BASH_REMATCH; [[ a =~ b ]]; echo $? ${#BASH_REMATCH[@]}
#### regex-quoting
r='^a.c$'; [[ abc =~ $r ]]; echo $?; [[ abc =~ "$r" ]]; echo $?; [[ a.c =~ ^a"."c ]]; echo $?; [[ abc =~ a\.c ]]; echo $?; [[ 'a b' =~ a\ b ]]; echo $?; [[ 'k = v' =~ ^([^ =]+)[[:space:]]*=\ (.*)$ ]]; echo ${BASH_REMATCH[2]}
#### regex-brackets
for r in '[]a]' '[^]]' '[a\]' '^\w+\s' '\d' 'a|ab' '(' 'x{2}' '\<b'; do [[ 'ab\ ]xxd b' =~ $r ]]; echo "$? ${BASH_REMATCH[0]}"; done
#### variable-set
e=; a=(1); [[ -v e ]] && [[ ! -v u ]] && [[ -v a[0] ]] && [[ ! -v a[1] ]] && [[ -v a[@] ]] && echo ok
