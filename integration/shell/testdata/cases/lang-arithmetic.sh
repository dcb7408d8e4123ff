#### operators
echo $((1+2*3)) $((7/2)) $((-7/2)) $((-7%3)) $((2**10)) $((2**3**2)) $((-2**2)) $((1<<4|1)) $((~5)) $((!5)) $((6&3^1)) $((1<2==1)) $((1?2:3)) $((0?1:0?2:3)) $((1,2)) $(( )) $[1+1]
#### bases
echo $((0x1F)) $((010)) $((2#101)) $((36#z)) $((64#_)) $((10#08)); m=09; echo $((10#$m + 1))
#### overflow
echo $((9223372036854775807 + 1)) $((2**64)) $((-9223372036854775808 / -1))
#### assignment
x=5; echo $((x+=2)) $((x++)) $((++x)) $((x--)) $((x*=2, x)) $((y=z=3)) $((x<<=1)) $((x%=5)) $y $z $((- -x)) $((x - -1)) $((1 + ++y))
#### values-are-expressions
a='1+2'; b=a; e=; echo $((a*2)) $(($a*2)) $((b)) $((e+1)) $((unset_one))
#### operator-from-variable
a=6 op='*' b=7; echo $(($a $op $b)) "$(( a $op (b + 1) ))"; (( $a $op $b > 1 )) && echo yes
#### short-circuit
x=0; echo $((0 && x++)) $((1 || x++)) $((1 ? 5 : x++)) $((0 && 1/0)) $x
#### status
((0)); echo $?; ((2)); echo $?; i=0; ((i++)); echo $?; let 'j = 2' k=j*3; echo $? $j $k; let z=0; echo $?; let i++; echo $i
#### errors
echo $((1/0)); echo no
echo $?; ((1/0)); echo $?; x=1.5; echo $((x+1))
echo $((08))
echo $((1 +))
echo end
#### error-text
exec 2>&1; echo $((1/0))
x=1.5; echo $((x))
echo $((08))
x='1 +'; echo $((x))
#### arrays
a=(1 2 3); i=1; echo $((a[i]+a[2])) $((a[a[0]])) $((a[-1])) $((${#a[@]}-1)); ((a[i++]+=5)); echo ${a[@]} $i; ((b[3]=4)); declare -p b
#### map-counts
declare -A c; for w in a 'b c' a 'x]y' '$(echo z)' "it's"; do ((c[$w]++)); done; k=a; c[$k]=$((${c[$k]} + c[$k])); declare -p c
#### integer-attribute
declare -i n=2+3; n+=4; echo $n; n=n*2; echo $n; n=word; echo $n; declare -ia a=(1+1 2*3); echo ${a[@]}
#### for-loop
for ((i=0, j=5; i<j; i++, j--)); do echo $i $j; done; for ((;;)); do break; done; for ((i=0; i<4; i++)); do ((i%2)) && continue; echo $i; done
#### recursive-value
a=b; b=a; echo $((a)); echo no
echo $?
#### quoted-operands
x=4; echo $(("$x" + 1)) $(( $(echo 2) * ${x:-1} )); (( "$x" > 3 )) && echo big
