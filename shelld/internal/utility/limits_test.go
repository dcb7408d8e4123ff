package utility_test

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"boxwood/shelld/internal/utility/gnu"
)

func TestWhatPassesALimitIsRefusedByName(t *testing.T) {
	f := newFolder(t)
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
