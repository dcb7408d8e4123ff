# needs: hash bc hostname which && [[ $(awk --version) == 'GNU Awk 5.2'* ]] && [[ $(jq --version) == jq-1.6 ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### date-formats
exec 2>&1
date -d '2024-03-05 07:08:09.123456789' '+%a %A %b %B %c|%C %d %D %e %F %g %G %h %H %I %j %k %l %m %M %N %3N %p %P %q %r %R %s %S %T %u %U %V %w %W %x %X %y %Y %z %:z %Z %% %-d %_m %^b %10Y%n%t.'; for o in '' -I -Iseconds -Ins -R --rfc-3339=seconds; do date -d @1700000000 $o; done
#### date-input
exec 2>&1
for d in 2024-01-31T10:20:30Z '2024-01-31T10:20:30+05:30' '2024-01-31 10:20 -0800' 20240131 1/31/2024 'Jan 31 2024' '31 January 2024 3pm' 'January 31, 2024 12:30 AM' 'Wed, 31 Jan 2024 10:20:30 GMT' 'Wed Jan 31 10:20:30 UTC 2024' '2024-01-31 +1 month' '2024-03-01 -1 day' '2024-03-01 yesterday' '2024-01-01 2 weeks ago' '2024-01-01 10:00 UTC + 90 minutes' '2024-01-01 next year' '2024-01-01 10:00 EST' '2024/01/31' 31-Jan-2024 @-1 '2024-01-01 12:00:00 +1 hour' '2024-01-01 +1 month -1 day' 2024-02-30 junk 25:00; do date -d "$d" '+%F %T'; done
#### date-relative
exec 2>&1
n=$(date +%s); for d in now '1 hour ago' tomorrow '-3 days' 'last week'; do echo $(( ($(date -d "$d" +%s) - n + 1800000 + 900) / 1800 )); done; date -d 'next monday' +%u%T; date -d 'last fri' +%a; touch -d @77 f; date -r f +%s; printf '@1\n@2\n' | date -f - +%S; date x
#### date-zones
exec 2>&1
TZ=America/New_York date -d @1720000000; TZ=Asia/Tokyo date -d '2024-01-01 00:00 UTC' +%R%z; TZ=EST5EDT,M3.2.0,M11.1.0 date -d @1720000000 +%R%Z; TZ=UTC-3 date -d @0 +%H; date -d 'TZ="Europe/Paris" 2024-07-01 12:00' +%R; TZ=Asia/Tokyo date -u -d @0
#### env
exec 2>&1
env -i A=1 B=2 env; A=1 env -u A printenv A; echo $?; env A=x sh -c 'echo $A'; mkdir d; env -C d sh -c 'basename "$PWD"'; env no_such 2>/dev/null; echo $?; env -i; A= printenv A; env -S 'echo a b'; env -i A=1 env -0 | od -c; env | grep -c '^TZ='
#### which
exec 2>&1
which sed; which no_such; echo $?; which sed no_such grep | wc -l
#### timeout
exec 2>&1
timeout 20 echo ok; timeout 20 sh -c 'exit 3'; echo $?; timeout 0.05 sleep 20; echo $?; timeout --preserve-status 0.05 sleep 20; echo $?; timeout -s INT 0.05s sleep 20; echo $?; timeout --foreground -s KILL 0.05 sleep 20; echo $?; timeout x true; echo $?; timeout 20 no_such 2>/dev/null; echo $?; sleep 0.01 0.01s; sleep x; sleep; timeout 0.05 awk 'BEGIN{while(1);}'; echo $?; timeout 0.05 jq -n '0|until(false;.)'; echo $?; echo | timeout 0.05 sed ':a;ba'; echo $?
#### identity
exec 2>&1
uname; uname -sm; arch; id -u; id -un 2>/dev/null; whoami 2>/dev/null || id -u; id -g; [ "$(hostname)" = "$(uname -n)" ] && echo same; [ "$(nproc)" -ge 1 ] && echo some
#### expr
exec 2>&1
expr 1 + 2 \* 3; expr \( 1 + 2 \) \* 3; expr -7 / 2; expr 7 % 3; expr 1 - 1; echo $?; expr 10 \> 9; expr a \< B; expr 1 != 2; expr abc : 'a.'; expr v1.2 : 'v\(.*\)'; expr length hello; expr substr hello 2 3; expr index hello lo; expr '' \| x; expr 0 \& 1; expr a + 1; echo $?; expr 1 / 0; expr 1 +; expr 1 2; expr 99999999999999999999 + 1
#### options
exec 2>&1
echo a > f; head --li=1 f; head f -n 1; wc --nope; cut -d; sort --re f; ls --all=x; head --lines; cat -- f; sort --sort=x f 2>&1 | head -1; cat "it's" $'a\nb' '' é; LC_ALL=C.UTF-8 mkdir f
#### bc
exec 2>&1
for e in '1+2*3' 'scale=2; 10/3' '7/2' '-7%3' '2^100' '2^-2' '1.5*1.5' 'scale=3; 1/8; .1+.2; 0.00; -1/4' '3.5 > 2' '1==2 || 2>=2' 'x=5; x*=2; x' 'obase=16; 255' 'obase=2; 10; 0.5' 'ibase=16; FF' 'sqrt(16); scale=4; sqrt(2)' '(1+2)*-3' '2^3^2' '-2^2' '2^500' 'length(123.45); scale(1.250)' '1 2' 'scale=1; 5.55*100/7 # note'; do echo "$e" | bc; done; for e in 1/3 '4*a(1)' 'l(10)' 'e(1)' 's(1)' 'c(0.5)' 'l(1024)/l(2)' 'scale=3; e(-2)'; do echo "$e" | bc -l; done; echo 1/0 | bc 2>/dev/null
