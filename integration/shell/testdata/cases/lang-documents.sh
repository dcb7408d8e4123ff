#### declare-f-heredoc
f() { cat <<EOF
a $1
EOF
echo b; }; declare -f f; g() { if true; then cat > x <<'END'
 $q
END
fi; }; declare -f g; h() { cat <<EOF | tr a b
aa
EOF
}; declare -f h; export -f f g h; bash -c 'f 1; g; cat x; h'
#### heredoc-paren-unquoted
x=$(cat <<EOF
it's a) thing \$5 \` $((1+1))
EOF
); echo "$x"
#### heredoc-two
cat <<A; cat <<-B | tr a-z A-Z
one
A
	two
	B
diff <(cat <<X
a
X
) <(echo a) && echo same
#### heredoc-and-chain
mkdir -p a && cat > a/f <<'EOF' && cat a/f && echo done
x \
y
EOF
cat <<EOF
a \
b \\ \n \" '$HOME2' ${u:-"q"} ${u:-'q'}
EOF
#### heredoc-unclosed
cat <<EOF
abc
  EOF
#### heredoc-code
cat > a.ts <<'EOF'
const x = `a ${b} \`c\``; // "é" 日本語 \
if (a) { return /\$\{/.test(y) }
EOF
cat a.ts; cat <<"E O F"
$x
E O F
cat <<\EOF
$x
EOF
cat << 'EOF' > out 2>&1 || echo no
	tab
EOF
cat out
#### heredoc-bad-template
cat <<EOF
const a = \`\${x}\`; ${a.b}
EOF
echo after $?
#### heredoc-js-unescaped
cat <<EOF
run `echo hi` and $(echo there) cost $ 5 $% $
EOF
#### heredoc-empty-delim
cat <<''
a $x

echo next
#### comments-and-continuations
echo a \
  b && \
  # comment
  echo c |
  # another
  cat
a=(1 # one
 2); echo ${#a[@]} `# inline` d $(# x
echo e) $#x a#b
echo f # trailing \
echo g
#### trailing-things
echo a \ 
echo b;
echo c &
wait; echo d\
#### stdin-heredoc
bash <<'OUTER'
cat > f <<'EOF'
echo ran
EOF
cat f
cat <<"A" <<\B
echo a
A
echo b
B
x=$(cat <<'EOF'
echo it's
EOF
)
echo "$x"
if true; then cat <<-'EOF'
	echo c
	EOF
fi
OUTER
#### stdin-multiline
bash <<'OUTER'
echo 'a
b' "c
d" $'e
f' `echo g
` ${u:-h
i} $((1 +
2))
a=(1
2) &&
echo ${#a[@]} |
cat
f()
{ echo fn; }
f
case a in
a)
echo m
esac
[[ a &&
b ]]
for i in 1
do echo $i
done
echo x # c \
echo 'y\
z'
read l
data line
echo $l
function g
{ echo g; }
g
echo $(
echo s
) <(
:
) | wc -w
((1 +
1))
x=1; y="
"; echo $x
OUTER
#### comment-backslash
echo a \
  # --off \
echo b
if true # c:\
then echo c # d \
fi
x=$(echo e # f \
echo g); echo $x
echo "# not \
a comment" '# nor \
this' h#i \
j
cat <<EOF
# k \
l
EOF
case a in # m \
a) echo n;; esac
# o \
echo p
echo q # r \
echo s # t \
echo u
#### backslash-runs
echo a\\\
b "c\\\
d" e\\
echo 'f\\\
g'
cat <<EOF
h\\\
i\\
j
EOF
ec\
ho k
#### heredoc-odd-delimiters
cat <<'EOF-1'
a
EOF-1
cat <<'---'
b
---
cat <<E'O'F
$c
EOF
cat <<EOF
EOF is here
 EOF
EOFX
$(echo d)EOF
${u}EOF
EOF
cat <<'!'
e
!
#### heredoc-in-places
if cat <<EOF; then echo t; fi
a
EOF
while read l; do echo "<$l>"; done <<EOF | cat
b
EOF
(cat <<EOF) && echo c
d
EOF
cat <<EOF &
e
EOF
wait; x=`cat <<EOF
f
EOF`; echo $x
cat 3<<EOF <&3 # comment
g
EOF
cat <<EOF; echo "h
i"
j
EOF
cat <<EOF | {
k
EOF
cat; }
cat <<EOF && [[ -n a ]]
l
EOF
cat <<EOF; let x=1
m
EOF
#### heredoc-then-substitution
cat <<EOF > "$(echo out)"; cat out
a
EOF
cat <<EOF | sed "s/b/$(
echo c
)/"
b
EOF
#### heredoc-dollars
v=1; cat <<EOF
\$v $v ${v}x $(echo "a
b") $((v+1)) $'q' $"r" "$v" '$v' \a \' ${u:-a\}b} ${v:+"x y"} $1 $@ $# ${v/1/\/} ! ~ * {a,b} $[v+1]
EOF
#### heredoc-workflow
cat > w.yml <<EOF
key: ${{ secrets.X }}
EOF
echo $?; cat w.yml; cat <<EOF
a \${{ b }} $(printf '%s' '`')
EOF
#### heredoc-markdown-unquoted
cat <<EOF
\`\`\`bash
x
\`\`\`
empty `` ticks
EOF
echo next
#### heredoc-crlf
printf 'cat <<EOF\na\r\nb\nEOF\n' > s; bash s | od -c | head -1; bash < s | od -c | head -1
#### heredoc-empty
cat <<EOF | wc -c
EOF
cat <<'EOF' | wc -c

EOF
#### heredoc-before-compound
cat <<EOF && (echo a)
1
EOF
cat <<EOF && ((1))
2
EOF
cat <<EOF && case a in a) echo b;; esac
3
EOF
cat <<EOF && a=(1 2)
4
EOF
cat <<EOF && echo $(echo c) `echo d` <(:) $((1)) ${u:-e} > /dev/null
5
EOF
if cat <<EOF; then
6
EOF
  echo f
fi
cat <<EOF | while read l; do
7
EOF
echo $l; done
cat <<'EOF' &&
8
EOF
echo g
cat <<EOF; case a in
9
EOF
a) echo h; esac
cat <<EOF; export A=1
10
EOF
if cat <<'EOF' && [[ a ]] # c
echo 11
EOF
then echo i; fi
f() { cat <<EOF; }
12
EOF
f
x="$(cat <<'EOF'
14
EOF)"; echo $x
