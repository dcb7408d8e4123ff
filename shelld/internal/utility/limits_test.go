package utility_test

import (
	"archive/tar"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"boxwood/shelld/internal/utility/gnu"
)

func TestWhatPassesALimitIsRefusedByName(t *testing.T) {
	f := newFolder(t)
	f.write("empty", "")
	var link strings.Builder
	_ = tar.NewWriter(&link).WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "link", Linkname: "empty"})
	for _, c := range []struct {
		input io.Reader
		args  []string
		want  string
	}{
		{repeated("a", gnu.MaxHeld+1), []string{"grep", "b"}, "a line is larger than the limit of 256 MiB"},
		{repeated(strings.Repeat("a", 1023)+"\n", gnu.MaxHeld+1), []string{"sort"}, "the input is larger than the limit of 256 MiB"},
		{repeated("\n", 16<<20+1), []string{"sort"}, "limit of 16777216 lines"},
		{repeated("a", 1<<20), []string{"sed", ":a;G;h;ba"}, "space is larger than the limit"},
		{repeated("a", 1<<20), []string{"awk", "{ for (;;) $0 = $0 $0 }"}, "a string is larger than the limit"},
		{nil, []string{"awk", "function f(n) { if (n) f(n - 1) } BEGIN { f(20000) }"}, "limit of 20000"},
		{nil, []string{"awk", "BEGIN { $8388609 = 1 }"}, "outside 0 to 8388608"},
		{nil, []string{"awk", `BEGIN { printf "%1000001d", 1 }`}, "limit of 1000000"},
		{nil, []string{"awk", strings.Repeat("(", 2001)}, "nested too deeply"},
		{nil, []string{"jq", "-n", "def f: 1 + f; f"}, "limit of 50000"},
		{nil, []string{"jq", "-nc", "reduce range(10001) as $i (0; [.])"}, "limit of 10000"},
		{nil, []string{"jq", "-n", `"a" * 268435457`}, "limit of 256 MiB"},
		{nil, []string{"jq", "-n", ".[16777217] = 1"}, "limit of 256 MiB"},
		{repeated("[", 10001), []string{"jq", "."}, "max depth"},
		{nil, []string{"grep", "-E", "a{32768}"}, "too big"},
		{nil, []string{"grep", "-E", "((a{999}){999}){999}"}, "too big"},
		{nil, []string{"grep", "-E", strings.Repeat("(", 501)}, "too big"},
		{repeated("a", 200), []string{"grep", "-E", `^(a*)*(a*)*\1\2(b)?\3`}, "too much backtracking"},
		{repeated("\n", 8<<20+1), []string{"diff", "-", "empty"}, "the index of a file's lines is larger"},
		{repeated("a ", 2*(4<<20+1)), []string{"fmt"}, "a paragraph is larger"},
		{repeated("a", gnu.MaxHeld+1), []string{"tail", "-n1"}, "the end of the input is larger"},
		{repeated("a ", 2*(8<<20+1)), []string{"awk", "{ print NF }"}, "limit of 8388608"},
		{nil, []string{"awk", `BEGIN { for (i = 0; i <= 1024; i++) getline <("." (slashes = slashes "/") "empty") }`}, "limit of 1024"},
		{strings.NewReader("scale = 20001; 1 / 3"), []string{"bc"}, "from 0 to 20000"},
		{strings.NewReader(strings.Repeat("1", 20001)), []string{"bc"}, "limit of 20000 digits"},
		{strings.NewReader(strings.Repeat("(", 1001)), []string{"bc"}, "nested too deeply"},
		{nil, append([]string{"expr"}, slices.Repeat([]string{"("}, 1001)...), "nested too deeply"},
		{nil, append(append([]string{"find"}, slices.Repeat([]string{"!"}, 501)...), "-true"), "nested deeper than the limit of 500"},
		{nil, []string{"xxd", "-c65537"}, "limit of 65536"},
		{nil, []string{"od", "-w65538"}, "limit of 65536"},
		{nil, []string{"fmt", "-w2501"}, "width 2500"},
		{repeated(link.String(), 512*(524288+2)), []string{"tar", "x"}, "the list of directories and links is larger"},
		{repeated("a", 128<<10), []string{"xargs"}, "argument line too long"},
	} {
		if r := f.stream(t.Context(), c.input, io.Discard, c.args...); r.status == 0 || !strings.Contains(r.stderr, c.want) {
			t.Errorf("%.60q: status %d, %.200q", c.args, r.status, r.stderr)
		}
	}
}

func TestStreamsAllocateNoMoreForMoreInput(t *testing.T) {
	f := newFolder(t)
	const size = 16 << 20
	for _, line := range []string{"cat", "grep -B3 zz", "grep -v a.c", "sed s/b/B/g", "wc", "tail", "head -n -5", "tr a b", "cut -c2-", "uniq -c", "base64", "md5sum", "rev"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := f.stream(t.Context(), repeated("a line with a few words about nothing\n", size), io.Discard, strings.Fields(line)...)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/4 || r.stderr != "" {
			t.Errorf("%s allocated %d bytes: %+v", line, allocated, r)
		}
	}
}

func TestAFileTooLargeToHoldIsEditedThroughAnother(t *testing.T) {
	f := newFolder(t)
	line := strings.Repeat("a", 1<<20)
	f.write("f", strings.Repeat(line+"\n", 33))
	r := f.run("", "sed", "-i", "s/^/>/", "f")
	if r.status != 0 || f.read("f") != strings.Repeat(">"+line+"\n", 33) || f.run("", "ls", "-A").stdout != "f\n" {
		t.Errorf("got %+v", r)
	}
}

// A loop that copied its value at each turn would allocate gigabytes.
func TestLoopsThatAddToAValueDoNotCopyIt(t *testing.T) {
	f := newFolder(t)
	for _, c := range [][]string{
		{"200000 100000\n", "awk", `BEGIN { for (i = 0; i < 20000; i++) { a = a "0123456789"; b = b "01234" }; print length(a), length(b) }`},
		{"200000\n", "jq", "-n", `reduce range(20000) as $i (""; . + "0123456789") | length`},
		{"199990000\n", "jq", "-n", `reduce range(20000) as $i ({}; .["k\($i % 2)"] += [$i]) | flatten | add`},
		{"799980000\n", "jq", "-n", `reduce range(40000) as $i ({}; .["k\($i)"] = $i) | add`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f.want(c[0], "", c[1:]...)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 200<<20 {
			t.Errorf("%s allocated %d MiB", c[1:], (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}
