#### echo
echo -n a; echo -e 'b\tc\x41\0101\101'; echo -E 'd\n'; echo -ne 'e\cf'; echo -- -n; echo -x -n; echo - ''; echo
#### printf-strings
printf '%s-%s\n' a b c; printf '[%5s|%-5s|%.1s|%*s|%-*.*s]\n' a b cd 3 e 4 2 fgh; printf '%c%c%%\n' ab ''| cat -v; printf 'no args %s %d\n'; printf '%b|%b' 'a\n\0101' 'b\cno'; printf '\101\x42\"\q\n'
#### printf-integers
printf '%d %i %05d %+d % d %-4d| %.3d %x %#X %#o %u\n' 1 -2 -3 4 5 6 7 255 255 8 -1; printf '%d %d %d %d %ld\n' 0x10 010 "'A" '' 3; printf '%d\n' 12abc x; echo $?
#### printf-floats
printf '%f %.2f %8.3f %-8.1f| %e %G %g %g %.0f %.0f %+.1f %08.2f\n' 1 2.675 3.14159 2 12345.678 0.00001 100000 1e6 0.5 1.5 1 -3.1; printf '%.2f %f\n' 1.005 inf
#### printf-quote
printf '%q ' '' 'a b' "it's" '$x*' $'a\nb' '~x' 'a,b=c:d/e' '#c' $'\x01'; echo
#### printf-variable
printf -v x '%03d' 7; printf -v 'a[1]' %s y; declare -A m; k='p q'; printf -v "m[$k]" z; echo $x ${a[1]} ${m[p q]}; printf -v pad '%*s' 3 ''; echo "${pad// /-}"; printf '=%.0s' {1..5}
#### printf-time
printf '%(%F %T)T|%(%s)T\n' 86400 5; printf '%(%Y)T\n' -1 | wc -c
#### printf-errors
printf; echo $?; printf '%z'; echo $?; printf 'a%'; echo $?; printf '--x\n'; echo $?; printf -- '-%s\n' a
#### read-fields
read a b <<< '  1  2  3  '; echo "[$a][$b]"; read a b c <<< x; echo "[$a][$b][$c]"; read <<< '  r  '; echo "[$REPLY]"; IFS= read -r l <<< ' \s '; echo "[$l]"
#### read-separators
for l in a:b:c a::c a:b: a:b:: :a 'a : b'; do IFS=: read x y <<< "$l"; echo "[$x][$y]"; IFS=': ' read -a z <<< "$l"; declare -p z; done
#### read-backslash
read a b <<< 'x\ y z\\w'; echo "[$a][$b]"; printf 'a\\\nb\n' | { read l; echo $l; }
#### read-last-line
printf 'a\nb' | while read l || [ -n "$l" ]; do echo $l; done; read x < /dev/null; echo $?
#### read-counts
echo 'ab cdef' | { read -n 2 a; read -N 3 b; read -n 9 c; echo "[$a][$b][$c]"; }; printf 'x\0y z\0' | while IFS= read -r -d '' f; do echo "$f"; done; read -r -d '' v <<E
one
two
E
echo $? "$v"
#### read-leaves-the-rest
printf '1\n2\n3\n' > f; { read a; cat; } < f; cat f | { read a; cat; }; exec 3< f; read -u 3 a; read b <&3; echo $a$b
#### read-timeout
mkfifo p; exec 3<> p; read -t 0.05 x <&3; echo $?; read -t 0 <&3; echo $?; echo a >&3; read -t 60 x <&3; echo $? $x
#### redirect-order
f() { echo o; echo e >&2; }; f > a 2>&1; f 2>&1 > b; f &> c; f &>> c; f >& d; cat a b c d; > a; wc -c < a; >> new; ls new
#### redirect-errors
echo a > no/such; echo $?; cat < none; echo $?; x='a b'; echo a > $x; echo $?; echo a >&7; echo $?; echo a >&-; echo $?; { cat < none; } 2>&1
#### exec-descriptors
exec 3> f 4>&1; echo a >&3; exec > g; echo b; exec >&4 3>&- 4>&-; cat f g; echo c >&3; echo $?; { exec 5> h; }; echo d >&5; exec 6>&5-; echo e >&6; cat h
#### named-descriptors
echo ab > f; exec {in}< f {out}> g; echo $((in >= 10 && out > in)); read -u $in x; echo $x >&$out; exec {out}>&-; cat g; echo >&$out; echo $?
#### device-names
echo a > /dev/stdout; { echo b > /dev/stderr; } 2>&1; echo c | cat /dev/stdin; echo d 3>&1 > /dev/fd/3; echo e | tee /dev/stderr 2>&1 | cat
#### read-write
echo abc > f; exec 3<> f; read -n 1 <&3; printf X >&3; cat f
#### noclobber
set -C; echo a > f; echo b > f; echo $?; echo c > /dev/null; echo d >> f; cat f
#### heredoc
x=1; cat <<E
$x ${x}a $(echo s) $((x+1)) \$x \\ \" "q" 'r' \n a\
b
E
cat <<'E'
$x \$ \\ `a` \
E
cat <<"E"; cat <<\F
$x
E
$x
F
#### heredoc-tabs
if true; then
	cat <<-E
		a 	b
	 $(echo c)	d
	E
fi
#### heredoc-places
cat <<E | tr a-z A-Z; echo after
a
E
cat > f <<E && cat f
b
E
x=$(cat <<'E'
it's (c
E
); echo "$x"; while read l; do echo "<$l>"; done <<E
d
E
cat <<E
E
#### heredoc-in-quoted-substitution
echo "$(cat <<'EOF'
Fix "it": don't `run` $(this)

) body
EOF
)"
#### heredoc-unclosed
cat <<E
a
 E
#### herestring
x='a  b'; cat <<< $x; cat <<< "*"; wc -c <<< ''; a=(1 2); cat <<< "${a[@]}"
#### process-substitution
cat <(echo a) <(echo b); while read l; do n=$l; done < <(printf '1\n2\n'); echo $n <(:); source <(echo v=3); echo $v; f() { cat "$1"; }; f <(echo c); exec 3< <(echo d); cat <&3
#### process-substitution-out
echo a | tee >(tr a b) > /dev/null | cat; { exec > >(tr c d); echo c; } | cat; cat <(exit 3); wait $!; echo $?
#### large-data
x=$(seq 100000); echo ${#x}; cat <<< "$x" | cat | wc -l; echo "$x" | tail -1
#### write-error
{ echo a >&-; printf b >&-; } 2>&1
