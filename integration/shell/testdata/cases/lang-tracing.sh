#### xtrace-declarations
exec 2>&1; set -x; export A=1 B='x y'; export C; declare -i n=2+3; readonly R=1; f() { local v=$1 w; local -a l=(1 '2 3'); }; f 'a b'; declare -A m=([k]=v); x[1]=2; y=(a "b c"); z+=1; e=; E= true
#### xtrace-compound
exec 2>&1; set -x; for ((i=0;i<1;i++)); do :; done; [[ -n a && b == b* ]]; [[ abc =~ ^a.c$ ]]; [[ ! -f x ]]; [[ $i ]]; case $i in 1) echo one;; esac; let i++; x=$(echo a); echo "it's" '' "a b" '$x' $'a\nb'; [ -d . ]
#### xtrace-ps4
exec 2>&1; PS4='+ ${BASH_SOURCE##*/}:${LINENO}:${FUNCNAME[0]:-main}: '; printf 'f() {\n  echo in\n}\nset -x\nf\n{ set +x; } 2>/dev/null\necho out\n' > s.sh; source ./s.sh
#### xtrace-fd
exec 5> trace; BASH_XTRACEFD=5; set -x; echo a; set +x; cat trace
#### declare-f-layout
f() { local a=1; a && b || c; (cd x; ls) > /dev/null 2>&1; while read -r l; do echo "$l"; done < f; { a; b; } | c; x=$(a; b); sleep 1 & [[ -n $a && $b == c ]]; ! grep -q x f; echo a >&2; g() { :; }; }; declare -f f
#### strict-mode-script
cat > s.sh <<'EOF'
#!/usr/bin/env bash
set -Eeuo pipefail
IFS=$'\n\t'
trap 'echo "error on line $LINENO: $BASH_COMMAND (exit $?)"' ERR
SCRIPT_DIR="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd -P)"
main() {
  local -r name="${1:?usage: $0 name}"
  echo "${SCRIPT_DIR##*/} $name"
  grep -q nothing /dev/null
}
[[ "${BASH_SOURCE[0]}" == "$0" ]] && main "$@"
EOF
chmod +x s.sh; ./s.sh x; echo $?; ./s.sh; echo $?
#### trap-cleanup
t=$(mktemp -d); trap 'rc=$?; rm -rf "$t"; echo cleaned $rc; exit $rc' EXIT INT TERM; (exit 3); f() { trap 'echo ret; trap - RETURN' RETURN; }; f; trap -p EXIT; false
#### error-texts
cd nosuch; cat < nosuch; echo > no/such; ./nosuch; touch f; ./f; mkdir d; ./d; cd f; source nosuch; echo $((1/0))
echo $((08)); 
echo $((1.5*2))
[ 1 -eq a ]; [ a = ]; [ $u = a ]; unset 1x; export 1x=2; local x; shift 5; return; readonly r=1; r=2
echo > d; exit abc
#### errexit-corners
set -e; f() { false; echo in; }; f || echo no; x=$(false; echo a); echo $x; g() { local y=$(false); echo g; }; g; false && true; ! true; [[ -f x ]] && echo x; { false || true; }; (false) || echo sub; false | true; h() { [[ -f x ]] && echo x; }; h; echo unreachable
#### nounset-corners
set -u; echo "${1:-}" "$@" "${a[@]:-}" ${x+y}; (echo $nope); echo $?; (echo ${#nope}); (echo ${a[0]}); (echo $((z+1))); f() { echo $1; }; f; echo no
#### stack-trace
cat > s.sh <<'EOF'
die() { local i=0; while caller $i; do ((i++)); done; echo "${FUNCNAME[*]} ${BASH_LINENO[*]}"; exit 1; }
a() { b; }
b() {
  die
}
a
EOF
bash s.sh
#### roundtrip-functions
f() {
  local a=(1 "2 3") b; declare -A m=([k]=v)
  if cat <<EOF; then echo "$(cat <<'X'
in $ner
X
)"; elif false; then :; else :; fi
one $1
EOF
  cat <<A <<-B | while read l; do echo $l; done
two
A
	three
	B
  ( cat <<E )
four
E
  { cat <<E; } 2>&1 && echo five &
six
E
  wait; case $1 in a|b) echo c;& *) ;; esac; for ((;;)) do break; done; ! time -p false 2>/dev/null; x=`echo y`; echo $x 'a
b' $(for i in 1; do echo $i
done; case a in a) echo b
esac; echo c &
wait); > /dev/null; cat <<E
E
  until [[ a < b ]]; do :; done; (( a[0] += 1 )); echo ${a[@]} >&1; coproc C { :; }; wait
}
f a 2>/dev/null; bash -c "$(declare -f f); f a" 2>/dev/null
#### err-trap
trap 'echo "err $? $LINENO $BASH_COMMAND"' ERR; false
false | false
f() { false; true; }; f
x=$(false)
set -E; f; true && false; [[ a == b ]]; ((0)); for i in 1; do false; done; cat < no
#### exit-trap-places
(trap 'echo sub' EXIT; true); x=$(trap 'echo cs' EXIT; echo v); echo $x; bash -c 'trap "echo t \$?" EXIT; set -e; false'; bash -c 'trap "echo t; exit 7" EXIT; exit 1'; echo $?; bash -c 'trap "echo term; exit 9" TERM; kill $$; sleep 1'; echo $?; bash -c 'trap "echo u" EXIT; : ${u?}' 2>/dev/null; bash -c 'trap "echo s" EXIT
if' 2>/dev/null
#### arithmetic-errors
x='1 2'; echo $((x + 1))
y=abc; echo $((y + 1)); z=1.5; (( z > 1 )); echo $?; [[ $z -gt 1 ]]; echo $?; n=$'3\n4'; [ "$n" -gt 0 ]; echo $?; echo $(( ))  $((5 % 0))
echo $((2**63)) $((1<<64)) $((-1>>1)) $((36#z)) $((a=b=3)) $((!0)) $((x1++ + ++x1)); echo $(( $u * 2 ))
echo end
