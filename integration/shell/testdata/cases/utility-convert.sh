# needs: [[ $(ls --version) == *'coreutils) 9.1'* ]] && [[ $(iconv --version) == *GLIBC* ]]
#### fmt
exec 2>&1
t='The gate asks first, and then it acts.  A name (such as "a b") may change; Dr. Who is not a sentence! Is it?'; for w in 5 12 20 33 50 75; do printf '%s\n' "$t" "$t" '' "  $t" '  x   y' ' ' $'\t'"$t" | fmt -w $w; done; echo "$t $t" > f; fmt f; fmt -30 -u f; fmt -g 20 f; printf 'a\nb c d e\n' | fmt -s -w5; printf 'a b' | fmt; fmt nope; echo $?
#### tsort
exec 2>&1
echo 'd e a b a c b d c d z z f a' | tsort; echo 'a b c' | tsort; echo $?; echo 'a b b c c a' | tsort 2>err | sort; sort err; : | tsort; tsort nope; echo $?
#### iconv
exec 2>&1
printf 'caf\351\n' | iconv -f latin1 -t utf-8; printf 'é€😀\n' > u; for to in UTF-16 utf-16be UTF-16LE UTF-32 utf32be; do iconv -f utf8 -t $to u | tee w | od -An -tx1; iconv -f $to -t UTF-8 w; done; printf '\376\377\0a' | iconv -f utf-16 -t utf-8; for to in ascii ISO-8859-1 iso-8859-15 cp1252 WINDOWS-1252 CP437; do iconv -f utf-8 -t $to u 2>err | od -An -tx1; cat err; done; iconv -c -f utf-8 -t ascii u; printf 'a\377b' | iconv -f utf-8 -t utf-8 >o; echo $?; cat o; printf 'a\303' | iconv -f utf-8 -t utf-8 >o; printf 'a\0\0\330b\0' | iconv -f utf-16le -t utf-8 >o; printf '\201' | iconv -f cp1252 -t utf-8; iconv -f utf-8 -t utf-16le -o w u; wc -c w; iconv -f utf-8 -t utf-8 nope; echo $?
#### sync
exec 2>&1
echo a > f; sync f .; echo $?; sync nope; echo $?
