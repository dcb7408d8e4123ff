# needs: hash bc column hexdump strings xxd && [[ $(awk --version) == 'GNU Awk 5.2'* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### cat
exec 2>&1
printf 'a\n\n\n\tb\200\001\177\n' > f; printf x > g; cat -n g f; cat -bs f; cat -v f; cat -ET f; echo in | cat g - g; cat nope 'a b' . g; echo $?; cat f >> f; echo $?; cat -z; echo $?
#### head
exec 2>&1
seq 12 > f; head f | wc -l; head -3 f; head -n -10 f; head -c -20 f; head -n0 f; head -qn1 f f; head -vn1 < f; head -c1K f | wc -c; head -n x f; head nope .; printf 'a\nb' | head -n -1; { head -n 2; head -n 1; } < f; seq 100000 | head -n -99998; head --lines=2 f
#### tail
exec 2>&1
seq 12 > f; tail f | wc -l; tail -2 f; tail -n +11 f; tail -c +22 f; tail -n0 f; tail -n1 f f; printf 'a\nb' | tail -n1; tail +12 f; tail -n 99 f | wc -l; tail nope; seq 100000 > g; tail -n 50000 g | cksum; cat g | tail -n 50000 | cksum; cat g | tail -c 7; tail -n +0 f | wc -l; printf '\n\n' | tail -n 1
#### tail-follow
exec 2>&1
echo a > f; tail -f f > out & until grep -q a out 2>/dev/null; do sleep 0.02; done; echo b >> f; until grep -q b out; do sleep 0.02; done; kill $!; cat out; echo x | tail -f
#### wc
exec 2>&1
printf 'one two\n three\tfour é\n' > f; seq 1000 > g; wc f; wc < f; cat f | wc; wc -l f g; wc -w < f; wc -c f; wc -L f g; wc -lw f; LC_ALL=C.UTF-8 wc -mw f; wc nope f; echo $?; wc -l - < f; mkdir d; wc -l d; printf x | wc -l; printf 'f\0g\0' | wc -l --files0-from=-
#### cut
exec 2>&1
printf 'a:b:c:d\nnone\n:x\n' > f; for o in -f2 -f1,3 -f3- -f-2 -f3,1 '-f2 -s' '-f2 --complement' '-f1,2 --output-delimiter=--' -f9; do cut -d: $o f; done; cut -c2-3,5 f; cut -b3- f; printf 'a\tb\n' | cut -f2; cut -c1,3 --output-delimiter=_ f; cut f; cut -f0 f; cut -d ab -f1 f; cut -c3-1 f; cut -fx f; echo 'a b' | cut -d' ' -f2
#### tr
exec 2>&1
s='Hello,  World 123'; for a in 'a-z A-Z' '-d 0-9' '-cd [:alpha:]\n' '-s l' '-c a-z\n _' '-cs A-Za-z \n' 'A-Za-z N-ZA-Mn-za-m' 'lo x' '-t lo x' '-d [:punct:][:space:]' 'a-z [x*]' '-ds 1 l' '\110 \t' '[a-z] [A-Z]' 'e- _+'; do set -f; echo "$s" | tr $a; done; tr; tr a; tr -d a b; tr z-a x; echo a | tr a ''
#### uniq
exec 2>&1
printf 'a\na\nA\nb\nc\nc\n' > f; for o in '' -c -d -u -i -ic -D -dc --group --all-repeated=separate; do echo $o; uniq $o f; done; printf '1 x\n2 x\n3 y\n' | uniq -f1; printf 'ab\nac\nbc\n' | uniq -w1; printf 'ab\nbb\n' | uniq -s1; uniq f o; cat o; uniq nope
#### sort
exec 2>&1
printf '10\n9\n-1\n1.5\nabc\n\n 2\n+3\n1e2\n-0\n.5\n007\n' > f; for o in '' -n -nr -g -nu -r -b -sn -h; do echo $o $(sort $o f | tr '\n' ,); done; printf 'b\nA\na\nB\n_\n' > g; sort -f g; sort -fu g; sort -d g; printf 'Mar\njan\nx\nDEC\n' | sort -M
#### sort-keys
exec 2>&1
printf 'x  3 b\ny 10 a\nz 3 a\nw\n' > f; for o in -k2 -k2n -k2,2 -k2b,2 '-k3,3 -k2,2nr' '-k2,2n -s' '-k2,2n -u' '-rn -k2' '-k2.2,2.3' '-r -k3,3 -k2n'; do echo $o; sort $o f; done; printf '10.0.0.2\n9.1.1.1\n10.0.0.10\n' | sort -t. -k1,1n -k4,4n; printf 'a\t2\nb\t1\n' | sort -t$'\t' -k2
#### sort-versions
exec 2>&1
printf '%s\n' 1.10 1.2 1.2.0 1.2-rc1 1.2~b a10.txt a9.txt a.tar.gz .hid v2 01 1 a | sort -V; printf '%s\n' 1.5K 900 2M 0 1G 12K | sort -hr; printf '%s\n' 123456789012345678901 123456789012345678900 0.00002 0.00001 | sort -n
#### sort-checks
exec 2>&1
seq 3 | sort -c; echo $?; printf 'b\na\n' | sort -c; echo $?; printf 'a\na\n' | sort -Cu; echo $?; sort nope; echo $?; sort -k0 /dev/null; sort -t ab /dev/null; sort -nh /dev/null; printf b > x; printf a > y; sort x y; seq 50 | sort -R | sort -n | cksum; seq 30000 | sort -r | cksum
#### tee
exec 2>&1
echo a | tee x y; echo b | tee -a x no/z; echo $?; cat x y; echo c | tee /dev/stderr >/dev/null; echo d | tee >(tr d D) >/dev/null | cat
#### paste
exec 2>&1
seq 3 > a; seq 2 > b; paste a b; paste -d, b a; paste -s a b; seq 5 | paste - -; paste -sd'+-' a; paste -d'\n' a b; paste -sd '' a; paste -d'\0' a b; paste nope
#### comm
exec 2>&1
printf 'a\nb\nd\n' > x; printf 'b\nc\n' > y; comm x y; comm -12 x y; comm -23 x y; comm -13 x y; comm -3 --total x y; printf 'c\na\n' | comm - y; echo $?; comm x
#### join
exec 2>&1
printf 'a 1\nb 2\nb 3\nd 4\n' > x; printf 'b p\nb q\nc r\n' > y; join x y; join -a1 -a2 x y; join -v1 x y; join -a1 -e NA -o 0,1.2,2.2 x y; join -a2 -e- -o auto x y; printf 'id,n\n1,a\n' > p; printf 'v,id\nz,1\n' > q; join -t, --header -1 1 -2 2 p q; printf 'c 1\na 2\n' | join - y 2>&1 | sort; echo $?
#### nl
exec 2>&1
printf 'a\n\nb\n' > f; nl f; nl -ba -w2 -s': ' f; nl -nrz -v10 -i5 f; nl -nln -bpb f; printf x | nl
#### reverse
exec 2>&1
printf 'a\nb' | tac; echo; printf 'a,b,' | tac -s,; echo; printf 'ab\ncd' | rev; echo; echo 'hé😀' | LC_ALL=C.UTF-8 rev; tac nope
#### fold
exec 2>&1
echo 'the quick brown fox jumps over' | fold -sw 10; printf 'a\tbcdef\n' | fold -w 10; printf abcde | fold -b -2; echo; echo abc | fold -w1
#### tabs
exec 2>&1
printf 'a\tb\n\t\tc\td\n' | expand; printf '\ta\tb\n' | expand -i -t4; printf 'a\tb\tc\td\n' | expand -t 3,6; printf '          a       b c\n' | unexpand | cat -A; printf '    a   b c  d\n' | unexpand -t4 | cat -A
#### column
exec 2>&1
printf 'name age\nalexander 3\nb 44 x\n\n' | column -t; printf 'a,,c\ndd,e,f\n' | column -t -s,; printf 'a b\nccc d\n' | column -t -o ' | ' -N X,Y -R 1; seq 30 | column -c 40; seq 7 | column -x -c 32
#### split
exec 2>&1
seq 10 > f; split -l4 -d f a; split -b8 --additional-suffix=.p f b; split -n3 f c; split -n l/3 -a1 f d; split -C6 f e; wc -c [a-e]*; seq 700 | split -l1 - g; ls g* | tail -52 | head -4; split -l0 f; split -l1 -a1 -d <(seq 11) h
#### seq
exec 2>&1
seq 3; seq 2 4; seq 10 -4 1; seq 0 0.25 1; seq -w 8 11; seq -s, 4; seq -f 'n%03g' 2; seq 3 1; seq -2 0; seq -w -1 1; seq 1 0.5 2; seq 0.1 0.1 0.3; seq -w 001 002; seq -s ' ' -1 1; seq 1 2.5; seq x; seq 1 0 2; seq; seq 99999999999999999999 100000000000000000000; seq -f %.2f 1 2; seq 1 inf | head -1
#### shuf
exec 2>&1
seq 20 | shuf | sort -n | cksum; shuf -i 1-100 -n 5 | sort -u | wc -l; shuf -e a a; shuf -rn3 -e z; shuf -i 3-7 | sort; yes ab c | head -2
#### numfmt
exec 2>&1
numfmt --to=iec 1023 1024 1536000 10737418240; numfmt --to=si 999 1001 25000; numfmt --from=iec 1K 1.5M; numfmt --to=iec-i --suffix=B 2048; echo 'a 123456 b' | numfmt --field 2 --to=iec; numfmt --from=auto 1Ki 1K; numfmt x; echo $?
#### base64
exec 2>&1
seq 40 | base64; seq 40 | base64 -w0; echo; printf '' | base64; seq 90000 | base64 | base64 -d | cksum; echo YQ | base64 -d; echo $?; echo 'YQ==Yg==' | base64 --decode; echo 'YW Jj' | base64 -di; echo 'YWJj!x' | base64 -d; echo hi | base32 | tee e; base32 -d e
#### digests
exec 2>&1
echo a > f; echo b > 'g h'; for s in md5 sha1 sha224 sha256 sha384 sha512; do ${s}sum f; done; md5sum --tag f | md5sum -c; sha1sum -b 'g h' f > s; echo x >> f; sha1sum -c s; echo $?; sha1sum -c --status s; echo $?; rm f; echo junk >> s; sha1sum -c --quiet s; sha1sum -c --ignore-missing s; echo junk | md5sum -c; cksum s; cksum < /dev/null; md5sum nope .
#### od
exec 2>&1
printf 'hello\tworld\n\0\377 0123456789' > f; for o in '' -c -b -x '-An -tx1' '-Ax -tx1z' '-Ad -tu1 -N4' '-tx1 -c' '-j6 -td2' -a '-tx4 -w8' '-An -tu8'; do od $o f; done; head -c 64 /dev/zero | od; head -c 32 /dev/zero | od -v -tx8; od < /dev/null; od nope
#### hex
exec 2>&1
printf 'hello world, again\n\0\377' > f; xxd f; xxd -p f; xxd -l4 -s2 -g1 -u f; xxd -c8 f; xxd -b -l3 f; xxd f | xxd -r | cksum; echo '68 69 0a' | xxd -r -p; hexdump -C f; hexdump f; head -c 48 /dev/zero | hexdump -C; hexdump -C -n3 -s1 f; printf 'ab\0long text\1xyzw' | strings
#### pipelines
exec 2>&1
printf 'the cat the Dog\nA cat, a bird.\n' > f; tr -cs '[:alpha:]' '\n' < f | tr A-Z a-z | sort | uniq -c | sort -k1,1nr -k2 | head -3; cut -d' ' -f2- f | rev | cut -c1-3; head -c 300 /dev/urandom | tr -dc 'a-z0-9' | head -c 5 | wc -c; seq 10 | tail -n +2 | head -n -1 | paste -sd+ | bc; yes | head -n 100000 | wc -l; cat /dev/zero | head -c 5 | od -An -c; seq 1000000 | grep -m1 5; seq 1000000 | sed 2q; seq 1000000 | awk '{print}' | head -1; echo "${PIPESTATUS[@]}"; tail -n -1 f; sort -k 2 -t ' ' f; wc -l f | awk '{print $1}'
#### more
exec 2>&1
printf 'b,2,x\na,10,y\n,,\n' > f; sort -t, -k2n f; sort -t, -k3,3r -k1 f; cut -d, -f2- --output-delimiter=' ' f; column -ts, f; tr ',\n' '\t ' < f; echo; tr -d '\n' < f | wc; paste -d, - - < f; tail -c 4 f; head -c 0 f; uniq -c f | sort -rn; nl -w1 -s. f; fold -w3 f; od -An -c -N5 f; tac f | tac | cmp - f; split -l1 -d --suffix-length=1 f p; cat p2; seq -w 9 10; seq 5 | tr '\n' ' '; seq -s '' 3; seq 1 3 | paste -s -d ' '; echo 'a  b' | cut -d' ' -f3; echo abc | cut -c-2,3-; echo abc | tr a-c A-; echo a-b | tr -d -- -; echo 'a\b' | tr '\\' /; echo aXb | tr -s '[:upper:]' '\n'; echo abc | tr -d '[a-b]'; echo 'A b' | tr '[:upper:][:lower:]' '[:lower:][:upper:]'; echo ab | tr -c 'a' '[x*]'; echo; printf '3 a\n3 a\n' | sort -u | wc -l; comm -12 <(seq 3) <(seq 2 4); join -t, <(sort f) <(sort f); wc -c f p0 | tail -1; base64 -w 4 f; sha256sum < f | cut -c1-8; rev f; printf 'x\n' | od -A n -t x1; printf 'a b\n' | xargs -n1 -I{} echo {} 2>/dev/null
