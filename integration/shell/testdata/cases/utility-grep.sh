# needs: [[ $(grep --version) == *'grep) 3.8'* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### basic-operators
exec 2>&1
printf 'a+b\naab\nab\na|b\n(a)\na{2}\n*x\n' > f; for p in 'a+b' 'a\+b' 'a|b' '(a)' 'a{2}' 'a\{2\}' '*x' '^*' '\(a\)\1' 'a\?b$' 'a$b' 'b^'; do echo "[$p]"; grep -- "$p" f; done
#### extended-operators
exec 2>&1
printf 'color\ncolour\nab\nabab\n{x}\nf(x)\na{\n' > f; for p in 'colou?r' '^(ab){2}$' '(ab)+$' '\{x\}' 'a{' 'f\(x\)' 'x)' '(a|)b' 'o{,1}r' '^(a)(b)\1\2'; do echo "[$p]"; grep -E "$p" f; done
#### brackets
exec 2>&1
printf 'a]\na-b\na^\nA1\n \t\nx\\y\n.\n' > f; for p in '[]]' '[a-]b' '[a^]$' '^[[:upper:]][[:digit:]]' '^[[:space:]]*$' '[\]' '^[^a-zA-Z]' '[[:punct:]]' '[[=a=]][[.-.]]'; do echo "[$p]"; grep -n "$p" f; done
#### word-anchors
exec 2>&1
printf 'foo bar\nfoobar\nbar_foo\n(foo)\nxfoo foo\n' > f; grep -n '\<foo\>' f; grep -c '\bbar\b' f; grep -o '\Bfoo' f; grep -ow 'foo' f; grep -w '\w*bar' f; grep -o '\W\S' f
#### word-with-symbols
exec 2>&1
printf 'a --flag b\nx--flag\n$var\n\n' | grep -nw -e --flag -e '$var' -e ''
#### bad-patterns
exec 2>&1
for p in '\(' '[a' 'a\{1' '[[:foo:]]' '[z-a]' '\1' 'a\' '[:space:]' 'a\{2,1\}' '\)'; do echo x | grep "$p"; echo $?; done; echo x | grep -E '('; echo $?
#### only-matching
exec 2>&1
echo 'v1.2.3 and v10.20.30, ip 10.0.0.1' | grep -oE '[0-9]+(\.[0-9]+){2,3}'; echo abcabc | grep -ob 'b*c'; echo aaa | grep -o '^a'; echo xyz | grep -o 'a*'; echo $?
#### longest-alternative
exec 2>&1
echo 'foobar' | grep -oE 'foo|foobar'; echo abcd | grep -oE '(a|ab)(c|bcd)'; echo abcd | grep -oF -e ab -e abc -e cd
#### context-overlap
exec 2>&1
seq 20 > f; grep -n -C2 -E '^(3|7|15)$' f; echo; grep -A1 --no-group-separator 0 f; grep -B1 --group-separator=@ 5 f; grep -1 12 f; grep -A0 '^1[05]' f
#### context-files
exec 2>&1
seq 5 > a; seq 5 > b; grep -n -A1 2 a b; grep -B9 -h 3 a b; grep -c -A1 2 a
#### context-limit
exec 2>&1
seq 20 | grep -m2 -A2 1; seq 10 | grep -v -m1 -A2 '[12]'; seq 5 | grep -m0 1; echo $?
#### context-far
exec 2>&1
seq 200000 > f; grep -n -B3 -A2 -E '^(23696|23697|45541|199999)$' f; grep -B30000 '^100000$' f | cksum; grep -vb '[0-8]' f
#### invert
exec 2>&1
seq 6 > f; grep -vn '[24]' f; grep -vc 1 f; grep -v '' f; echo $?; grep -v -B1 '[1-4]' f; grep -vl . f; grep -vL . f
#### empty-patterns
exec 2>&1
printf 'a\n\nb\n' > f; : > none; grep -c '' f; grep -f none f; echo $?; grep -vf none f; grep -x '' f; grep -e a -e '' f; grep "$(printf 'a\nb')" f
#### no-final-newline
exec 2>&1
printf 'a\nb' | grep b; printf 'a\nb' | grep -c ''; printf 'a\r\nb\r\n' | grep -c 'a$'; printf 'a\r\n' | grep -c $'\r$'
#### missing-files
exec 2>&1
echo a > f; mkdir d; grep a nope f d; echo $?; grep -s a nope; echo $?; grep -q a nope f; echo $?; grep -d skip a d; echo $?; grep -c a d
#### usage
exec 2>&1
grep; echo $?; grep -EF a /dev/null; echo $?; grep -A x a /dev/null; echo $?; grep -f nope; echo $?
#### binary
exec 2>&1
printf 'ab\0cd\nab\n' > f; grep ab f; echo $?; grep -c ab f; grep -a cd f | od -c; grep -I ab f; echo $?; grep -l cd f; grep -o ab f; grep --binary-files=text -n '^ab$' f
#### recursive
exec 2>&1
mkdir -p s/{a,node_modules,.git}; for f in s/x.py s/a/y.js s/a/z.py s/node_modules/m.js s/.git/c; do echo hit > $f; done; for o in '' '--include=*.py' '--exclude=*.py' --exclude-dir=node_modules '--exclude-dir=.*' -h; do grep -r $o hit s | sort; done; grep -rl --include=*.{js,py} --exclude-dir={a,.git} hit | sort; grep -rc hit s/ | sort; grep -r hit s/x.py
#### recursive-links
exec 2>&1
mkdir d e; echo hit > e/f; ln -s ../e d/l; ln -s ../e/f d/g; grep -r hit d; echo $?; grep -R hit d | sort; grep -r hit d/l; ln -s .. e/up; grep -R hit e 2>&1 | sort
#### own-output
exec 2>&1
echo a > f; grep -r a . > out; echo $?; cat out
#### names
exec 2>&1
echo a > f; echo a | grep -H a; echo a | grep --label=x -H a - f; grep -lZ a f | od -c; grep -HZn a f | od -c; grep -L b f; echo $?
#### nul-data
exec 2>&1
printf 'a\nb\0c\0' | grep -z b | od -c; printf 'x\nstart\n1\nend\n' | grep -Pzo '(?s)start.*?end' | od -c
#### perl
exec 2>&1
echo 'id=42 name="x y" foo_bar 3.14' > f; for p in '\d+' '(?<=name=")[^"]*' '\w+(?==)' '".*?"' '\bfoo\K\w+' '(?i)NAME' '(?<!\d)\d\.\d{2}' '[[:alpha:]]+_' '\Q3.1\E' '(?P<x>o)\1' '\h\S+$' '[\w.]+$'; do grep -oP "$p" f; done; printf 'a\tb\n\303\251\n' | grep -nP '\t|[^\x00-\x7F]'
#### fixed
exec 2>&1
printf 'a.b\naxb\n[x]\nA.B\n' > f; grep -F a.b f; grep -Fi a.b f; fgrep '[x]' f; egrep 'x|B' f; grep -Fx -e a -e axb f
#### many-patterns
exec 2>&1
seq 1000 3000 > p; seq 1 7 9000 | grep -cFxf p; seq 1 7 90000 | grep -cf p; seq 5000 | grep -vwFf p | tail -1
#### color
exec 2>&1
echo 'a foo b foo' > f; grep --color=always -Hn foo f | cat -v; grep --color=auto foo f; grep --color=always -o o f | cat -v
#### utf8
exec 2>&1
export LC_ALL=C.UTF-8; printf 'caf\303\251\n\303\211T\303\211\nfoo\342\200\224bar\n' > f; grep -x '....' f; grep -i 'été' f; grep -o '[[:upper:]]' f; grep -w foo f; grep -o '[^a-z]' f; grep -oP '\x{e9}'  f; printf 'a\377\n' | grep a; LC_ALL=C grep -cx '....' f
#### leaves-rest
exec 2>&1
seq 5 > f; { grep -m1 2; cat; } < f
#### long-run
exec 2>&1
head -c 300000 /dev/zero | tr '\0' a > f; echo 'c ab' >> f; grep -o 'a*b' f; grep -cE '(a|aa)+$' f
#### code-search
exec 2>&1
printf 'import os\nfrom a.b import c\n\nclass Foo(Base):\n    def __init__(self, x=[]):\n        print("it'"'"'s", x)  \n\tasync def run(self):\n' > m.py; grep -nE '^\s*(async\s+)?def \w+\(' m.py; grep -n 'class .*(' m.py; grep -c '^$' m.py; grep -nE ' +$' m.py; grep -n "x=\[\]" m.py; grep -oE "\"[^\"]*\"" m.py; grep -E '^(import|from) ' m.py; grep -n $'\t' m.py; grep -v '^\s*#\|^\s*$' m.py | wc -l; grep -Eo '\b[A-Z][a-z]+\b' m.py; grep -e '->' -e 'os$' m.py; grep '\d' m.py; grep -E 'print\(.*\)' m.py; grep 'print(' m.py; grep -E '(?i)foo' m.py 2>/dev/null; grep -E '\(self[,)]' -c m.py
#### perl-more
exec 2>&1
printf 'a1 b22 c333\nfoo.bar(x)\n  key: "v"\n<a href="u">t</a>\n' > f; for p in '\d{2,}+' '(?:b|c)\d+' '^\s+\K\w+' '(?<=href=")[^"]+(?=")' '\w+(?!\w|\()$' '(?x) foo \. bar' '<(\w+).*</\1>' '\x61\d' '[^\s:]+(?=:)' '\p{L}{3}' '(?>\d+) ' '\Afoo' '\)\z' '[\[\(]x' '\w++\(' '(\((?:[^()])*\))'; do grep -oP "$p" f; done; grep -ciP 'FOO' f; grep -vP '^\s' f; grep -wP 'b\d+' f; grep -P '(' f 2>/dev/null; echo $?
#### perl-filter
exec 2>&1
printf 'ab12\nAB\n\303\251x\na-b\nfoo]\nKx\n' > f; for p in 'a(?=b)b\d{2}' '(?i)ab$' '[^a-z]x' '\bA|a\-b' '^.{3}$' '[a\]]$' '(?<=a)b|z*B' '(?i:[j-l])x' '\Bb\K1' 'b\d{0}1'; do echo "$p"; grep -P "$p" f; LC_ALL=C.UTF-8 grep -ciP "$p" f; done
#### pipes-are-opened-in-their-turn
mkfifo p q; { seq 100000 >p; echo 7 >q; } & grep -cx 7 p q; wait
