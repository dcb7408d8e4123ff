# needs: [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### addresses
exec 2>&1
seq 10 > f; for s in 2p '$p' '2,4p' '4,2p' '0~3p' '2~4p' '/3/,/5/p' '/8/,$p' '2,+1p' '5,~4p' '4,~4p' '/2/,~2p' '2,9!p' '/1/,3p' '0,/1/p' '1,/1/p' '\,7,p' '3,1{p;p}' '2 , 3 p' '/2/,+0p' '$!{/9/p}'; do echo $s: $(sed -n "$s" f); done
#### substitute-flags
exec 2>&1
echo 'a A a A a' | sed 's/a/x/2;p;s/a/y/Ig;p;s/y/z/2g'; echo hello | sed -n 's/l/L/gp;s/x/y/p'; echo abc | sed 's/b/X/w out'; cat out
#### empty-matches
exec 2>&1
for s in 's/b*/X/g' 's/x*/-/g' 's/^/>/g' 's/$/</g' 's/\b/|/g' 's/b*/X/2' 's/\</[/g;s/\>/]/g' 's/.*/[&]/g'; do echo 'abc de' | sed "$s"; done
#### replacement-escapes
exec 2>&1
echo 'a b' | sed 's/ /\n/'; echo 'a b' | sed 's/ /\t\&\\/'; echo a/b | sed 's/\//\/\//'; echo a | sed 's/a/x\
y/'; echo a | sed 's/a/\x41\o102\d067\0/'; echo 'a|b' | sed 's|a\|b|X|'; echo a | sed 's&a&\&&'; echo a,b | sed 's,\,,;,'
#### case-conversion
exec 2>&1
echo 'hello big_WORLD' | sed -E 's/(\w+) (\w+)/\u\1 \L\2\E!/;p;s/\b./\U&/g;p;s/.*/\L\u&/;p;s/(.)(.*)/\l\1\U\2/'
#### groups
exec 2>&1
echo 'key = some value ' | sed -E 's/^(\S+)\s*=\s*(.*[^ ]) *$/\2:\1/'; echo abab | sed -E 's/(a|b)*/[\1]/'; echo ac | sed -E 's/a(b)?(c)/[\1|\2]/'; echo aabb | sed 's/\(.\)\1/<\1>/g'; echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})\b/\1,\2/;ta'; echo abcd | sed -E 's/(a|ab)(c|bcd)/\1-\2/'
#### brackets
exec 2>&1
echo a/b/c | sed 's/[^/]*$//'; printf 'a\tb t\n' | sed 's/[\t]/T/g'; echo 'a\b' | sed 's/[\\]/\//'; echo 'a.b*c[d]' | sed 's/[][\.*^$/]/\\&/g'; printf 'a\nb\n' | sed 'N;s/[^\n]*/X/'; printf '\033[1;31mred\033[0m\r\n' | sed 's/\x1b\[[0-9;]*m//g;s/\r$//'; printf '\357\273\277x\n' | sed '1s/^\xEF\xBB\xBF//'
#### append-insert
exec 2>&1
seq 3 > f; sed '2a hello' f; sed '2i\  indented' f; sed '$a\
one\
  two' f; sed -e '1a\' -e 'x' f; sed '2a a\nb\tc' f; sed '/2/{a after
}' f; sed '1a\\tx' f; sed '1i\
\
x' f; printf a | sed '$a\'; printf a | sed 'a b'
#### change
exec 2>&1
seq 5 > f; sed '2,4c X' f; sed '$!c Y' f; sed '2,3{c Z
}' f; sed '/3/c\    three' f; sed '4,9c W' f
#### hold-space
exec 2>&1
seq 4 > f; sed -n '1!G;h;$p' f; sed -n 'H;${x;s/\n/,/g;p}' f; sed -n '/3/{x;p;x};h' f; sed G f; sed '2{h;d};4G' f; sed 'x' f
#### multi-line
exec 2>&1
seq 5 > f; sed 'N;s/\n/-/' f; sed '$!N;P;D' f; sed -n 'n;p' f; sed 'n;d' f; printf 'a\n\n\n\nb\n' | sed '/^$/N;/^\n$/D'; printf 'a\nb\n\n\n' | sed -e :a -e '/^\n*$/{$d;N;ba' -e '}'; printf 'a\nb\n' | sed 'N;s/^/>/Mg;s/$/</mg'
#### branches
exec 2>&1
printf 'ab\ncd\n' | sed 's/a/X/;t;s/$/!/'; printf 'ab\ncd\n' | sed 's/a/X/;T end;s/$/!/;:end'; seq 3 | sed -n '/2/{p;b};='; seq 3 | sed -n ':a;N;$!{ba};s/\n/+/gp'
#### quit
exec 2>&1
seq 5 | sed 2q5; echo $?; seq 5 | sed 3Q; seq 5 > f; { sed 2q; cat; } < f; seq 3 | sed -n '2{a x
q}'
#### files
exec 2>&1
seq 2 > a; printf x > b; sed -n '$p' a b; echo; sed -s -n '1p;$=' a b; sed p b a; sed '1r b' a; sed 'R a' a a; sed -n '/2/w w' a; cat w; sed '1r nope' a; sed F a; echo in | sed '1r /dev/stdin' a
#### in-place
exec 2>&1
seq 3 > a; cp a b; chmod 640 a; sed -i.bak '1d;$s/$/!/' a b; cat a b a.bak; stat -c %a a a.bak; sed -i -n 2p b; cat b; sed -i 1q a.bak; cat a.bak; sed --in-place='old_*' p b; ls; sed -Ei 's/(2)/\1\1\1/' a; cat a; sed -i d a; wc -c a
#### in-place-links
exec 2>&1
echo a > f; ln f hard; ln -s f soft; sed -i s/a/b/ hard; cat f hard; sed -i --follow-symlinks s/a/c/ soft; cat f; sed -i s/c/d/ soft; cat f soft; test -L soft; echo $?; chmod 444 f; sed -i s/c/e/ f; cat f; stat -c %a f; ls -A
#### in-place-faults
exec 2>&1
mkdir d; echo a > f; sed -i p nope f; echo $?; cat f; sed -i p d; echo $?; sed -i '' s/a/b/ f; echo $?; sed -i p; echo $?
#### script-faults
exec 2>&1
for s in 's/a/b' 's/a/b/x' 'k' '/a' '{p' 'p}' 's/\(a/b/' 's/a/\1/' 'b x' 'y/ab/c/' '1,' '0p' 'pp' 'a' '1' 's//x/' '1,2q'; do echo a | sed "$s"; echo $?; done; echo a | sed -e p -e 'x y'; echo a | sed -E 's/(a/b/'; echo a | sed -E 's/*a//'; sed p nope; echo $?
#### others
exec 2>&1
printf 'a\tb\\\001\303\251\n' | sed -n l; seq 40 | tr -d '\n' | sed -n 'l 30'; echo hello | sed 'y/el/ip/;='; echo 'a b' | sed 'y/ /\n/'; echo x | sed 'z;s/^$/empty/'; echo 'echo hi' | sed e; echo x | sed 's/x/echo y/e;1e echo z'; printf 'a\nb\n' | sed -z 's/\n/,/g'
#### script-file
exec 2>&1
printf '#n\n# comment\n/a/ {\n  s/a/b/ # trailing\n  p\n}\n' > s; printf 'a\nc\n' | sed -f s; echo abc | sed --quiet --expression='/B/Ip'; echo aXb | sed '/X/s//-/'
#### utf8
exec 2>&1
export LC_ALL=C.UTF-8; echo 'héllo wörld' | sed 's/./X/2;s/.*/\U&/;y/Ö/é/;s/\(.\)/\1 /g'; echo é | LC_ALL=C sed 's/./X/g'
#### editing
exec 2>&1
printf '[a]\nx = 1\n#y=2\n\n[b]\nx = 3\n' > f; sed '/^\[b\]/,/^$/s/^x = .*/x = 9/' f; sed -n '/\[a\]/,/\[b\]/{/\[/!p}' f; sed 's/^#\(y\)/\1/;/^\s*$/d' f; sed -e '/^\[a\]/a\' -e 'new=1' f; sed '/x = 1/{n;d}' f; sed '2,3s/^/# /' f; sed '$ d' f; sed '/y=2/,$d' f; sed -n '/x/{=;q}' f; sed '1{/^#/!d}' f; sed -n '2{p;q;}' f; sed '/x/{s/=/:/;s/ //g;}' f; sed = f | sed 'N;s/\n/\t/'; sed '/\[b/i\\n# gap' f; sed '0,/x/{//d}' f; sed '/^x/c\x = 0' f; echo 'N' > n; sed -e '/y=2/{r n' -e 'd}' f; sed -n '/a/,/b/{//!p;}' f; sed '3a\    a\n    b' f; sed '$a\\' f
#### quirks
exec 2>&1
t() { printf 'a.b\nfoo  bar\n[x]\n' | sed "$@"; }; t 's.a\.b.X.'; t -E 's|a\|f|X|'; t 's/\s\+/_/;s/o\{2\}/0/'; t -E 's/o{,1}b/B/;s/\[(.)]/\1/'; t 's/[[:alpha:]]/&&/3'; t -n '/foo/I,+1{=;l}'; t '2!{s/^/#/};2s/.//2g'; t 's/a/\n/;P;D'; t '1~2d'; t -n '$!{h;d};x;G;p'; t 's/\(a\|foo\)\b/<\1>/'; t 's/^\(.\)\(.*\)$/\2\1/;;'; t -s --expression=1p -ne '$p'; t '1{h;d};2{G}'; t 's/x/\\n/'; t '2i\' ; t -E 's/(^| )b/\1B/'; t -E 's/a**//;s/o+?/X/'; t 's/\./\\./g;s/\[/(/;s/]/)/'; t '/foo/{s//X/;s//Y/}'; t '1c\
one\
two'; t '$!d'; t 'N;N;s/\n/ /2'; t '2{a\
x
i\
y
}'; t "s/'/x/;s/b/'/"; t 's/ *$//;s/$/\r/' | od -c | head -2; t -n '/a/{//p}'; t 's/\w*/\u&/g'; t --null-data 's/^/>/'; t '2 s/foo/x/ ; 3 d'; t '1a   lead'; t '1a\  lead'; t '1i\
  lead'
#### unbuffered
exec 2>&1
seq 3 | { sed -u 1q; sort -r; }
