# needs: [[ $(awk --version) == 'GNU Awk 5.2'* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### fields
exec 2>&1
echo '  a  b	c ' | awk '{print NF, $1 $2, $NF, $(NF-1), "[" $9 "]"; $5="e"; print; NF=2; print; $0="x y"; print $2}'; echo a:b::d | awk -F: '{print NF, $4}'; printf 'a b\tc\n' | awk -F'\t' '{print $2}'; echo 'a|b.c' | awk -F'|' '{print $2}'; echo 'a1b22c' | awk -F'[0-9]+' '{print $3}'; echo 'x[y]z' | awk -F'[][]' '{print $2}'; echo abc | awk -F '' '{print $2}'; echo 'a, b' | awk -F', ' -v OFS='\t' '{$1=$1}1'
#### numbers
exec 2>&1
awk 'BEGIN{print 1/3, 1e6, 1e10, 2^53, 2^70, 0.1+0.2, 100000*100000, 1234567.891, -7%3, 5.5%2, int(-3.9), 2**3, -2^2, 2^3^2, 1e-5, 0x1F, 010, "3x"+1, ".5"+0, "1e2"*1, +"", -0; OFMT="%.2f"; print 3.14159, 3; CONVFMT="%.3g"; print 3.14159 ""}'
#### comparisons
exec 2>&1
echo '10 9 abc 1.0 1 +5 0' | awk '{print ($1>$2), ($1>"9"), ($3>5), ($4==$5), ($6==5), !$7, !"0", (x==0), (x==""), ($9==0), ("a"<"B")}'
#### printf
exec 2>&1
awk 'BEGIN{printf "%5d|%-5d|%05d|%+d|%x|%X|%o|%c%c|%e|%g|%g|%.2f|%5.1f%%|%.3s|%-6s|%*d|%i|%d|%s\n", 42, 42, 42, 42, 255, 255, 8, 65, "bc", 1234.5, 1e-5, 1234567, 2.675, 99.95, "abcdef", "ab", 4, 7, 3.9, "12abc", 1e6; printf("%d %d %.0f %#x %5s\n", -3.9, 2^62, 2.5, 255, 1.5)}'
#### strings
exec 2>&1
awk 'BEGIN{s="hello world"; print substr(s,7), substr(s,0,3), substr(s,-1,4), substr(s,2,100), "[" substr(s,20) "]", substr(s,1.5,2.5), index(s,"o"), index(s,"z"), length(s), length(123), toupper(s), "a\tb\\n\"\101\x42"}'
#### split
exec 2>&1
awk 'BEGIN{n=split("a:b:c",p,":"); print n,p[1],p[3]; print split("  x  y ",q), q[1]; print split("a1b22c",r,/[0-9]+/), r[3]; print split("",e), length(e); print split("a.b",d,"."), split("abc",c,""), c[2]; split("10 9",z); print (z[1]>z[2])}'
#### substitution
exec 2>&1
echo 'a.b.c foo' | awk '{print gsub(/\./,"-"), $1; sub(/foo/,"[&]"); print; gsub(/o/,"\\&",$2); print; s="abc"; gsub(/x*/,"-",s); print s; t="a/b/c"; sub(/[^/]*$/,"",t); print t; u=" x "; gsub(/^[ \t]+|[ \t]+$/,"",u); print "[" u "]"; v="a"; sub("a","\\\\&",v); print v; w="a\"b"; gsub(/"/,"\\\"",w); print w; x="a"; gsub(/a/,"\\\\",x); print x;  gsub(/\\/,"\\\\\\\\",x); print x}'
#### match
exec 2>&1
echo 'ver=1.22 x' | awk '{print match($0,/[0-9]+\.[0-9]+/), RSTART, RLENGTH, substr($0,RSTART,RLENGTH); print match($0,"zz"), RLENGTH; match($0,/(\w+)=([0-9]+)/,m); print m[0], m[1], m[2], m[2,"start"]; print gensub(/([a-z]+)=/,"<\\1>","g"), gensub(/2/,"X",2,$1); p="^v.*x$"; print ($0 ~ p), ($1 !~ /x/), /\yx\y/}'
#### arrays
exec 2>&1
awk 'BEGIN{a["x"]=1; a[1,2]=3; print ("x" in a), ("y" in a), ((1,2) in a), length(a); delete a["x"]; for(k in a){split(k,p,SUBSEP); print p[2]}; delete a; print length(a); for(i=12;i>0;i-=4) b[i]=i; for(k in b) print k; c[01]=1; c["1"]++; print c[1]; if (!("q" in c)) print "no"; d["a"]["b"]=5; for(k in d["a"]) print k, d["a"][k]}'
#### array-order
exec 2>&1
printf 'apple 3\nbanana 1\ncherry 2\napple 4\nGET 1\n/index.html 2\n' | awk '{s[$1]+=$2} END{for(k in s) print k, s[k]}'; printf '200\n404\n500\n301\n' | awk '{c[$1]++} END{for(k in c) print k}'; seq 300 | awk '{a["k" $1]} END{for(k in a) printf "%s ", k}'; awk 'BEGIN{a[5];a["x"];a[2];a["y"]; for(k in a) print k}'
#### sorting
exec 2>&1
awk 'BEGIN{split("pear 10 apple 9",a); n=asort(a); for(i=1;i<=n;i++) print a[i]; b["z"]=1;b["m"]=3;b["a"]=2; asorti(b,k); print k[1],k[3]; PROCINFO["sorted_in"]="@val_num_desc"; for(x in b) print x; PROCINFO["sorted_in"]="@ind_str_asc"; for(x in b) print x}'
#### control
exec 2>&1
awk 'BEGIN{for(i=0;i<9;i++){if(i==1)continue; else if(i==4)break; printf i}; while(j<2)j++; do k++; while(k<3); print "",j,k; for(;;){if(++n>2)break}; print n>2?"y":"n"; switch(j){case 1: print "one"; case 2: print "two"; case /x/: print "fall"; break; default: print "d"}}'
#### precedence
exec 2>&1
awk 'BEGIN{print 1 " " 2+3, 1-1 "2", 2 -1, -1 " " -1, !0+1, 1<2 ? "a" "b" : "c"; a=b=2; a+=b*=3; print a,b; i=1; print i++ + ++i, i--, i; x="A"; x=x x; print x, (1,2) in z; print(1)(2); print (1+2)*3; $0="3 4"; i=1; print $i++, $(i+1), $NF-1, -$1}'
#### functions
exec 2>&1
awk 'function fib(n){return n<2?n:fib(n-1)+fib(n-2)} function fill(a,n,  i){for(i=1;i<=n;i++)a[i]=i*i} function none(){} function trim(s){sub(/^ +/,"",s);return s} BEGIN{print fib(15); fill(sq,3); print sq[3], length(sq), i "|" none() "|" trim("  x")}'; seq 3 | awk 'function skip(){next} function quit(){exit 3} NR==1{skip()} {print; quit()} END{print "end"}'; echo $?
#### patterns
exec 2>&1
seq 10 > f; awk 'NR==2,NR==4' f; awk '/5/,/5/' f; awk 'NR%5==0; /^1$/' f; awk '!(NR>1)' f; awk 'END{print NR, $0}' f; awk '$1>8 &&
 $1<10 {
 print "x" # note
}' f; awk 'NR==3{exit} 1; END{print "e"}' f; awk '' f
#### two-files
exec 2>&1
printf 'a 1\nb 2\n' > x; printf 'b\nc\n' > y; awk 'NR==FNR{m[$1]=$2;next} $1 in m{print $1,m[$1]}' x y; awk 'FNR==1{print FILENAME, NR; nextfile}' x y; awk '{print v,$1}' v=1 x v=2 y; awk 'BEGIN{print ARGC,ARGV[2]}' x y; awk 'ENDFILE{print FILENAME,FNR}' x y; echo s | awk '{print FILENAME ":" $0}' - y
#### records
exec 2>&1
printf '\na b\nc\n\n\nd\n' | awk -v RS= '{print NR, NF, $NF}'; printf 'a\nb\n\nc\n' | awk 'BEGIN{RS="";FS="\n"}{print $1 "|" $2}'; printf 'a,b,c' | awk -v RS=, -v ORS=';' 1; printf 'a--b---c' | awk -v RS='-+' '{print $0, RT}'; printf 'a\0b\0' | awk -v RS='\0' '{print}'; printf 'a\r\nb\r\n' | awk -v RS='\r\n' '{print length}'; printf 'a:b\nc:d\n' | awk '{FS=":"; print $1}'
#### getline
exec 2>&1
seq 4 > f; awk 'NR==1{getline; print; getline x; print x, NR, $0}' f; awk 'BEGIN{while((getline l < "f")>0) s+=l; print s; close("f"); getline < "f"; print $1; print (getline < "nope"); "echo a b" | getline; print $2; c="seq 2"; while(c | getline v) print v; print close(c); "exit 3" | getline; print close("exit 3")}'
#### redirection
exec 2>&1
printf 'a 1\nb 2\na 3\n' | awk '{print $2 > $1 ".txt"; print >> "all"}'; cat a.txt b.txt all; seq 3 | awk '{print | "sort -r"} END{close("sort -r"); print "done"}'; awk 'BEGIN{print "x"; print system("echo y; exit 2"); print "z" > "/dev/stderr"; print "w" > "/dev/stdout"}'; awk 'BEGIN{print "head"; print "b\na" | "sort"; print "foot"}'
#### variables
exec 2>&1
X=env awk -v a='x\ty' -v n=010 'BEGIN{print a, n+1, (n==10), ENVIRON["X"]}'; echo 'BEGIN { print "file" }' > p; awk -f p; awk -- 'BEGIN{print length("")}'
#### extensions
exec 2>&1
echo 'a,"b,c",d' | awk -v FPAT='[^,]*|"[^"]*"' '{print NF, $2}'; echo abcdef | awk -v FIELDWIDTHS='2 3' '{print $2}'; echo ABC | awk 'BEGIN{IGNORECASE=1} /b/'; awk 'BEGIN{print strftime("%F %T",86400), mktime("2024 01 02 03 04 05"), strtonum("0x10"), and(6,3), lshift(1,4), sqrt(16), exp(0), atan2(0,-1), typeof(1)}'; seq 2 > f; awk -i inplace '{print $1*2}' f; cat f
#### faults
exec 2>&1
awk '{print' 2>/dev/null; echo $?; awk 'BEGIN{x=0; print 1/x}'; echo $?; awk 1 nope; echo $?; mkdir d; awk 1 d; echo $?; awk 'BEGIN{f()}' 2>/dev/null; echo $?; awk 'BEGIN{a[1]; a=2}' 2>/dev/null; echo $?; awk 'BEGIN{printf "%s %s", 1}' 2>/dev/null; echo $?
#### reports
exec 2>&1
printf 'n,q,p\nx,2,1.5\ny,10,0.25\n' > f; awk -F, 'NR==1{for(i=1;i<=NF;i++)h[$i]=i;next}{t+=$h["q"]*$h["p"]; if($2>m)m=$2}END{printf "%.2f %d\n",t,m}' f; awk -F, '{for(i=1;i<=NF;i++)r[i]=r[i] (NR>1?" ":"") $i}END{for(i=1;i in r;i++)print r[i]}' f; awk -F, '{$1="";print substr($0,2)}' f; awk '{printf "%s%s",sep,$0;sep=";"}END{print ""}' f; seq 1500 | awk '{s=s $0; t=s "x"} END{print length(s), substr(t,length(s))}'
#### utf8
exec 2>&1
echo 'héllo' | LC_ALL=C.UTF-8 awk '{print length, substr($0,2,2), toupper($0), index($0,"l"); printf "%7s|%c\n", $0, 233}'; echo é | awk '{print length}'
#### idioms
exec 2>&1
printf 'a 1 x\nb 2 y\n\nc 3 z\n' > f; awk NF f; awk '{print $NF}' f; awk 'ORS=NR%2?",":"\n"' f; awk '$2~/^[0-9]+$/&&$2>1' f; awk '{$2=""}1' f; awk '{for(i=NF;i>0;i--)printf "%s%s",$i,(i>1?OFS:ORS)}' f; awk 'NR>1{print p}{p=$0}' f; awk '/b/{c=2}c&&c--' f; awk '{print NR": "$0}' f; awk 'length($0)>m{m=length($0);l=$0}END{print m,l}' f; awk '{print > "/dev/null"; n+=NF} END {print n/NR, n%NR}' f; awk -v q="'" '{print q $1 q, "\047"}' f; awk 'BEGIN{OFS=FS=" "}{$(NF+2)=1}1' f; awk '{print length $1}' f; awk '{print $1,$2 > "o"} END{close("o"); while((getline<"o")>0)print $2}' f; awk '{printf("%-3s|%3d\n",$1,$2)}' f; awk 'BEGIN{print length("x") length("yy"); print 1==1, 1 2; print -1^2; printf "%s %s\n", 1e3, 0.1*3; printf "%5.2s|%c\n", "abc", 256+65; x["a"]; for(k in x) delete x[k]; print length(x), substr("abc",2,-1) "|"}'; awk '{a[NR]=$0}END{for(i=NR;i;i--)print a[i]}' f; awk '$1=="a"{print;exit 2}' f; echo $?; awk 'NR==1{print $2/0.3, $2*1e6, $2/1e6, 100*$2/3 "%"}' f
#### layout
exec 2>&1
awk '
# comment
function max(a, b)
{
  return a > b ? a : b
}
BEGIN {
  if (1)
    print "a"
  else
    print "b"
  if (0) { print "c" }
  else if (0) print "d"; else { print "e" }
  for (i = 0; i < 2; i++)
    for (j = 0; j < 1; j++)
      print i,
        j
  s = "x" \
      "y"
  do {
    print s
  } while (0)
  printf("%d\n",
    max(1, 2))
  if (!(1 in z) && s ~ /x/ ||
      0) print "f"
  print (1 > 2) ? "g" : "h"
  print a / 2 / 1; a /= 2; print a
}'
#### quirks
exec 2>&1
t() { printf 'a:1:x y\nb:20:z\n' | awk "$@"; }; t -F: '{print $2+0==$2, $2 $2+1, $3~"^x", NF}'; t -F: -v OFS=, '{NF=2}1'; t -F: '{$5="e";print NF":"$0}'; t 'BEGIN{FS=":"};{s=s sep $1;sep=","};END{print s}'; t -F'[: ]' '{print $NF}'; t -F: '{printf "%-5s%5.1f%%\n",$1,$2*100/21}'; t '{n=gsub(/[0-9]/,"<&>");print n,$0}'; t -F: '$2>5{print $1}'; t -F: '$1>"a"'; t -F: 'NR==1{next}{print NR,FNR}END{print $1,NF}'; t '{print substr($0,index($0,":")+1)}'; t -F: '{a[$1]=$2}END{n=asorti(a,k);for(i=n;i;i--)print k[i]}'; t '{sub(/:/,"\t")}1'; t -F: '{print toupper(substr($1,1,1)) substr($1,2)}'; t '/a/&&!/b/{print "y"}/b/||/c/'; t -F: '{print $1 > "/dev/stdout"}'; t '{printf "%s\n"  , $1; printf "%5s|%-5s|\n","é",1}'; t 'BEGIN{getline;print "first",$0}{print}'; t -F: '{print ($2%2?"odd":"even"), $2^2, int($2/3), $2/8}'; t -v 'p=^a' '$0~p'; t '{print length(),length}'; t -F: '{while(match($0,/[a-z]/)){printf "%s",substr($0,RSTART,1);$0=substr($0,RSTART+1)};print ""}'; t '$0=NR'; t -F: '{$2=$2*1.5;print $2,$0}'; t '{print $(1)$(2)}'; t -Ft '{print NF}'; t 'END{printf "%d %s %.2e %c|%5s|%05.1f|% d|%+.0f\n",1e15,1e15,12345.678,"c",x,2.55,3,0.5}'; t '{split($0,a,/:/);print a[2]+a[2], 3 in a}'; t 'NR==1{print index($0,""), substr($0,0), "a" > "b"}' ; cat b; t '{print $1 == "a:1:x" ? "y" : "n"}'; t 'BEGIN{printf "%s %s %s\n", 0.1+0.2==0.3, 1e308*10, -1e308*10; print 017, 1.0, 1.50, 100000000000000000000, 0.000001234, 3/2*2; print substr("hello",2,1e9), length(1/4); x="3 apples"; print x*2; print "a" 1+1, 1 -1, 1 - 1}'
#### characters-of-long-strings
LC_ALL=C.UTF-8 awk 'BEGIN { for (i = 0; i < 900; i++) s = s (i % 7 ? "é" : i % 10); t = s "x"; u = s "y"; for (i = length(s); i > 0; i -= 97) printf "%s%s", substr(s, i, 2), substr(t, 901 - i, 1); print substr(t, length(t)), substr(u, length(u)), length(s) }'
