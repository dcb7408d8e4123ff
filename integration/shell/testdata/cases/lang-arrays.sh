#### basics
a=(x 'y z' ''); echo ${#a[@]} ${#a[1]} $a ${a[-2]} ${!a[@]}; a+=(w); a[1]+=s; a+=t; printf '[%s]' "${a[@]}"
#### sparse
a=([5]=f [1]=b c); a[10]=k; unset 'a[2]'; a+=(l); declare -p a; echo "${a[@]:2:2}" "${a[@]: -1}" ${#a[@]}
#### unset-elements
a=(0 1 2 3); i=1; unset "a[$i]" 'a[i+1]' 'a[-1]'; declare -p a; a=("${a[@]}" n); unset a[0]; declare -p a; unset a; declare -p a
#### scalar-as-array
s=x; echo ${s[0]} ${#s[@]} "${s[@]}" ${!s[@]}; s[2]=z; declare -p s; s=y; echo ${s[@]}
#### from-words
touch f1 f2; x='p q'; a=($x "$x" f* {1..2} $(echo r s)
  # comment
  last); declare -p a
#### slices
a=(a b c d e); echo "${a[@]:1:2}" / "${a[@]:3}" / "${a[@]: -2:1}" / "${a[@]:9}" / "${a[1]:0:1}"; a=("${a[@]:1}"); echo $a
#### map-basics
declare -A m=([one]=1 [two]=2 [three]=3); m[four]=4; unset 'm[two]'; echo ${#m[@]} ${m[one]} "${!m[@]}" "${m[@]}"; declare -p m
#### map-keys
declare -A m; k='a b'; m[$k]=1; m["c d"]=2; m[a-b]=3; m[x.y]=4; m[/tmp/x]=5; m[1+1]=6; m[*.c]=7; m[e f]=8; m[a@b.c]=9; echo "${m[a b]}" ${m[c d]} ${m[a-b]} ${m[x.y]} ${m[/tmp/x]} ${m[1+1]} ${m[*.c]} ${m['e f']}; unset 'm[$k]' "m[c d]"; declare -p m
#### map-literal-keys
declare -A m=([.py]=python [a/b]=c [--flag]=f ["x y"]="1 2" [k]=); declare -p m; m+=([n]=1); echo ${#m[@]}
#### map-compound-key
declare -A g; i=1 j=2; g[$i,$j]=x; g[$i:$j]=y; echo ${g[1,2]} ${g[$i,$j]} ${g[1:2]} "${!g[@]}"
#### map-pairs
declare -A m=(a 1 b 2); declare -p m; echo "${m[@]@K}"
#### map-membership
declare -A m=([a]=); [[ -v m[a] ]] && echo 1; [[ -v m[b] ]] || echo 2; [ "${m[a]+x}" ] && echo 3; k=a; [[ -v "m[$k]" ]] && echo 4; test -v 'm[$k]' && echo 5
#### map-order
declare -A m; for k in apple banana cherry date elder fig grape 10 2 Zed; do m[$k]=1; done; echo "${!m[@]}"
#### declare-forms
declare -a a; declare -A m; declare x; declare -a e=(); declare -rx r=1; declare -l lo=ABC; n=$'a\nb'; q='"$\'; declare -p a m x e r lo n q; declare -p none; echo $?
#### declare-from-text
declare -a 'a=(1 "2 3")'; t=$(declare -p a); unset a; eval "$t"; echo "${a[1]}"; n=v; declare "$n=1" "${n}2"=2; export $n; echo $v $v2
#### mapfile
printf 'a\nb c\n\nd' > f; mapfile -t a < f; declare -p a; readarray -s 1 -n 1 b < f; declare -p b; mapfile -d '' -t z < <(printf 'x\0y\0'); declare -p z; mapfile -t -O 5 z <<< n; declare -p z; mapfile < /dev/null; declare -p MAPFILE
#### nameref
f() { local -n r=$1; r+=(new); r[0]=changed; echo ${#r[@]} ${!r}; }; a=(1 2); f a; echo ${a[@]}; declare -n p=v; p=5; echo $v; unset -n p; echo "[$p]" $v; declare -n e='a[1]'; e=E; echo ${a[1]}
#### nameref-map
fill() { local -n m=$1; m[k]=v; for k in "${!m[@]}"; do echo $k=${m[$k]}; done; }; declare -A cfg; fill cfg; echo ${cfg[k]}
#### subshell-copy
a=(1 2); declare -A m=([k]=v); (a[0]=x; m[k]=y; a+=(3)); echo | a[1]=z; { a[0]=w; } & wait; echo ${a[@]} ${m[k]}
#### background-keeps-its-copy
mkfifo p; a=(1 2); { read < p; echo ${a[@]}; } & a[0]=changed; echo > p; wait
#### bad-subscript
a=(1); echo "[${a[-5]}]"; a[-5]=x; echo no
echo $?
#### nameref-to-its-own-name
add() { local -n list=$1; list+=(x); echo ${#list[@]}; }; list=(a); add list; echo ${list[@]}
#### equals-in-elements
k=a; touch a1; x=(test a = b "$k"=v ${k}=w --o="$k" == "$k"[0-9] $k[0-9] x[1] 'q'=); declare -p x
