#### basic
touch a.txt b.txt .h.txt c.md; echo *.txt ?.md [ab].* [!a].txt .*.txt none* '*'.txt \*.md
#### folders
mkdir -p d1/s d2 .d; touch f d1/x d2/x d1/s/y; ln -s d1 l; echo */ */x */*/ d*/s/y ./d?/x */missing d1//*
#### from-variable
touch a1 a2; p='a*'; echo $p "$p" "a"* "${p%\*}"?; set -f; echo $p a*
#### spaces
mkdir 'a b'; touch 'a b/c d' 'a b/[x]'; d='a b'; for f in "$d"/*; do echo "<$f>"; done; echo "$d"/'[x]'*
#### options
touch .a b; shopt -s nullglob; echo x none* y; shopt -s dotglob; echo *; shopt -s nocaseglob; echo B*
#### failglob
shopt -s failglob
echo none*; echo no
echo $?
#### globstar
mkdir -p a/b/c .h; touch x.go a/y.go a/b/c/z.go .h/w.go; echo **/*.go; shopt -s globstar; echo **/*.go; echo a/**; echo **/; echo **
#### extglob
shopt -s extglob
touch a.c b.h c.o aa.c; echo *.@(c|h) / !(*.c) / +(a).c / ?(a)a.c / *.!(o); x=007; echo ${x##+(0)} ${x#+(0)} ${x/*(0)/-}; e='c|o'; echo *.@($e)
#### classes
touch a1 B2 _3; echo [[:upper:]]* [[:alpha:]][0-9] [^[:alpha:]]* [a-]1 [] [a
#### case-patterns
for x in a.c 'a b' '*' '' -v ']' Z; do case $x in *.[ch]) echo src;; *' '*) echo sp;; '*') echo star;; '') echo empty;; -*|--*) echo opt;; []]) echo br;; *) echo other;; esac; done
#### case-fallthrough
case a in a) echo 1;& b) echo 2;;& c) echo 3;; *) echo 4;; esac; false; case x in y) ;; esac; echo $?
#### case-variable
p='a*'; case abc in "$p") echo q;; $p) echo u;; esac; shopt -s nocasematch; case ABC in abc) echo i;; esac
#### globignore
touch .a b c.o; GLOBIGNORE='*.o:b'; echo * *.o; unset GLOBIGNORE; echo *
