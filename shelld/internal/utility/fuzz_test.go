package utility_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"boxwood/shelld/internal/utility"
)

// seeds gives command lines, in which _ stands for a space, each with an input.
func seeds(t testing.TB) [][2]string {
	const patch = "--- f\n+++ f\n@@ -1,2 +1,2 @@\n a 1\n-b 2\n+c\n\\ No newline\n*** f\n--- f\n***************\n*** 1 ****\n! a 1\n--- 1 ----\n! b\n1d0\n< b\n"
	f := newFolder(t)
	f.write("a", "text\n")
	f.run("", "ln", "-s", "a", "l")
	archive := f.run("", "tar", "-c", ".").stdout[:5*512]
	var zipped bytes.Buffer
	writer := zip.NewWriter(&zipped)
	entry, _ := writer.Create("d/a")
	_, _ = entry.Write([]byte("text"))
	_ = writer.Close()
	return [][2]string{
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
		{"tar -xv", archive}, {"tar -x --wildcards --strip-components=1 ./*", f.run(archive, "gzip").stdout}, {"unzip -o in", zipped.String()},
		{"gzip -dc", f.run("text", "gzip").stdout}, {"zgrep -c1 t", f.run("text", "gzip").stdout}, {"rg -g *.{a,b} --files", "/a/**/[!b]?\n!c/\n"},
		{"bc -l", "scale=3; x=2^3%5; e(x)/sqrt(2.5)\n"}, {"getopt -o a:b:: -l long:,lost -- -a1 --lo x --long=y", ""}, {"nl -w3 -v2 -bpa", "a\n\\:\n"},
		{"dd bs=2x1 count=3 skip=1 seek=1 conv=sync,ucase of=f", "abcdef"}, {"truncate -s %4K f", ""}, {"xxd -c4 -g2 -s1 -l9", "abcdefg"},
		{`curl -m1 -d@f -HX:1 -Fa=@f;type=t -r1-2 -w %{url}\n%header{x} http://u:p@h/a/../b?c`, ""}, {"cp -rv . d", ""}, {"expand -t3", "\ta"},
		{"shuf -n2 -i 1-5", ""}, {"strings -n2", "ab\x00"}, {"head -n -1", "a\nb"}, {"uniq -f1 -s1 -w2 -c", "a b\na b"}, {"du -d1 -B2", ""},
	}
}

// outlive is how long a utility may go on after its call has ended, on a machine under load.
const outlive = time.Minute

// mustEnd runs a line in a folder that holds its input as `in` and .ignore too. The utility must neither
// panic nor outlive its call.
func mustEnd(t *testing.T, in *folder, line, stdin string) {
	args := strings.Split(line, " ")
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "_", " ")
	}
	in.write("f", "a 1\nb 2\n")
	in.write("in", stdin)
	in.write(".ignore", stdin)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		in.stream(ctx, strings.NewReader(stdin), io.Discard, args...)
	}()
	select {
	case <-ended:
	case <-time.After(outlive):
		t.Errorf("%q of %q goes on after its call", line, stdin)
	}
}

// offline is a folder in which curl reaches nothing.
func offline(t testing.TB) *folder {
	f := newFolder(t)
	f.transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }}
	return f
}

// FuzzUtilities takes the utility by number, so that no attempt is spent on a name that there is not.
func FuzzUtilities(f *testing.F) {
	// sync would wait for every disk of the machine.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(utility.Table)), func(name string) bool { return name == "sync" })
	for _, seed := range seeds(f) {
		name, rest, _ := strings.Cut(seed[0], " ")
		f.Add(uint8(slices.Index(names, name)), rest, seed[1], false)
	}
	f.Fuzz(func(t *testing.T, index uint8, rest, stdin string, wide bool) {
		in := offline(t)
		if wide {
			in.locale = "C.UTF-8"
		}
		mustEnd(t, in, strings.TrimSuffix(names[int(index)%len(names)]+" "+rest, " "), stdin)
	})
}

// A fuzzer seldom hits on a number that is valid and huge.
func TestHugeNumbersNeitherPanicNorOutliveTheCall(t *testing.T) {
	number := regexp.MustCompile(`\d+`)
	for _, seed := range seeds(t) {
		name, rest, _ := strings.Cut(seed[0], " ")
		for _, at := range number.FindAllStringIndex(rest, 6) {
			for _, huge := range []string{"200000000", "9223372036854775807"} {
				mustEnd(t, offline(t), name+" "+rest[:at[0]]+huge+rest[at[1]:], seed[1])
			}
		}
	}
}

func TestASlowSearchEndsWithItsCall(t *testing.T) {
	for _, line := range []string{"grep -E (a?){500}{500}b", "sed -E s/(aa)*(b|cd)/x/", "awk /(a?){500}{500}[bc]/"} {
		mustEnd(t, offline(t), line, strings.Repeat("a", 1<<20)+"c_b")
	}
}
