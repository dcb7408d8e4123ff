package utility_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"boxwood/shelld/internal/utility"
)

// FuzzUtilities gives any utility but curl any arguments, in which _ stands for a
// space, and any input. It must neither panic nor outlive its call.
func FuzzUtilities(f *testing.F) {
	const patch = "--- f\n+++ f\n@@ -1,2 +1,2 @@\n a 1\n-b 2\n+c\n\\ No newline\n*** f\n--- f\n***************\n*** 1 ****\n! a 1\n--- 1 ----\n! b\n1d0\n< b\n"
	for _, seed := range [][2]string{
		{`grep -noE -B1 -A1 (a|\<b)+\1[[:digit:]]{1,2}$`, "a\nbb1\n"}, {`grep -oP (?<=a)\K\d[]\h]`, "a1 "}, {"grep -rc --include=[!a]* x .", ""},
		{`sed -E 1,/x/{s/(a)|b/\U\1&\n/2gp;y/a\n/b\t/;N;l3;D};$a\x`, "ab\nx\n"}, {"sed -i.b 0~2!c\\x f", ""},
		{`awk function_f(a){a[1]++}/a/,NR>1{$3=substr($0,2)~"x"?gsub(/[/]/,"&"):split($1,p);printf"%*d%c",2,NF,$1}END{for(k_in_p)print(k)}`, "a b\n"},
		{`jq -c def_f($a):$a;.[1:]|=map(f(.)*2)|reduce_(.[]?,{a:1})_as_{$a}?//$a(0;"\($a)"|sub("1";"x"))|del(..)`, `[1,"a",{"a":[2]}]`},
		{`find . -name *a -o ( -size -2k -perm /u+w ) -printf %-5p%T@\n , -newermt 1day`, ""}, {"xargs -n2 -d\\n echo", "a 'b' c\\ d"},
		{"patch -t", patch}, {"diff -y -W20 f -", "a 1\n\tc"}, {"diff -cpB f -", "x\n\n"}, {"cmp -lb -i1:2 f -", "abcd"},
		{"tar -tv", "junk"}, {"tar -cf t --transform s/f/g/ f", ""}, {"gzip -d", "\x1f\x8b\x08"}, {"unzip -l f", ""},
		{"date -d 2024-01-02T03:04:05.6+01:00_next_fri +%-3N%:z", ""}, {"touch -t 2401020304.05 f", ""}, {"chmod u=g+X,o-t f", ""},
		{"sort -t_ -k2.1b,2.3hr -k1V -u", "a 1K\nb -2\n"}, {"cut -d_ -f-1,3- --complement", "a b c"}, {"tr -cs a-c[:digit:]\\1 [x*2][y*]", "ab"},
		{"join -a1 -o auto f -", "a x\n"}, {"paste -d\\n, f -", "a"}, {"column -ts_ -R1", "a b\nc"}, {"od -tx2z -w4 -j1", "abcdefg"},
		{"xxd -r", "00000002: 6162  ab\n"}, {"base64 -d", "YQ==Yg"}, {"md5sum -c", "MD5 (f) = 00\n"}, {"seq -w -1 .5 1e0", ""},
		{"expr ( a : \\(.\\) ) | substr abc 1 2", ""}, {"stat -c %-5n%.3Y f", ""}, {"numfmt --from=auto --to=si --field=2", "a 1Ki"},
		{"fmt -uw9", "a.  (b)\n\tc\r"}, {"tsort", "a b b a b c c b"}, {"iconv -c -futf16 -tlatin1", "\xfe\xff\xd8\x00ab"}, {"file - f", "PK\x03\x04"},
		{"unexpand -t2,5", "   a  \tb"}, {"fold -sw2", "a b\tc"}, {"tail -c+2", "abc"}, {"ls -xw9 -s", ""}, {"split -nl/2 f", ""}, {"tac -bsab", "abab"},
	} {
		f.Add(seed[0], seed[1], false)
	}
	f.Fuzz(func(t *testing.T, line, stdin string, wide bool) {
		args := strings.Split(line, " ")
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "_", " ")
		}
		// These would reach the network or fill the disk.
		if _, ok := utility.Table[args[0]]; !ok || strings.Contains("curl dd truncate sync", args[0]) {
			return
		}
		in := newFolder(t)
		if in.write("f", "a 1\nb 2\n"); wide {
			in.locale = "C.UTF-8"
		}
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if r := in.stream(ctx, strings.NewReader(stdin), io.Discard, args...); r.status < 0 {
			t.Errorf("status %d", r.status)
		}
	})
}
