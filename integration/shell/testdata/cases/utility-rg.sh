# needs: [[ $(rg --version) == 'ripgrep 13'* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### search
exec 2>&1
mkdir -p s/t; printf 'Foo bar\nfoo(1)\nx\ny\nfoobar é\n' > s/a.py; echo foo > s/t/b.js; echo foo > .h; printf 'foo\0' > bin; r() { echo "[$*]"; rg --sort path "$@"; echo $?; }; r foo; r -n 'foo\(\d\)|^x' s; r -i foo s/a.py; r -S foo s/a.py; r -S Foo .; r -w foo; r -F 'foo('; r -l foo; r -c 'foo|y'; r --files-without-match y s; r -o 'fo+\w*?' s/a.py; r -nC1 x s; r -v o s/a.py; r -m1 -e foo -e x s; r --hidden -l foo; r nope; r -q foo; r -I foo s; r -H x s/a.py; r 'r .$' s; r --max-depth 1 foo s; r -P '(?<=o)b' s; echo in foo | rg -n foo; rg x nope 2>/dev/null; echo $?; rg '(' 2>/dev/null; echo $?
#### selection
exec 2>&1
mkdir -p .git src/{gen,lib} build docs/build; touch a.log keep.log .env src/{m.ts,m.test.ts,n.py,x.log} src/gen/g.ts src/lib/{l.tsx,local} build/o docs/build/d docs/r.md; printf '# c\n*.log\n!keep.log\n/build/\ngen/\n' > .gitignore; echo local > src/lib/.gitignore; r() { echo "[$*]" $(rg --files "$@" | sort); }; r; r src; r ./src/; r --hidden; r -u; r -uu src; r -g '*.ts'; r -g '*.{ts,tsx}' -g '!*.test.*'; r -g '!src'; r -g 'src/**' ; r -g '!**/lib/**'; r -tpy -tmd; r -Tts; r --iglob '*.MD'; r build; (cd src; r); rm -r .git; r docs src
