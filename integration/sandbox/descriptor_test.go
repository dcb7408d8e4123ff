package sandbox_test

import (
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestARedirectedFileCannotBeReopenedForMore(t *testing.T) {
	linuxOnly(t)
	cases := map[string]string{"no grant": "", "a mask": wholeProject + `filesystem.deny = ["./closed"]`}
	if boxtest.HasGate() {
		cases["mediated"] = `filesystem.mediated = ["."]`
	}
	t.Parallel()
	for name, lists := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := boxtest.New(t, boxtest.PermitAll)
			b.Write("closed/file", "original\n")
			b.Write("closed/big", strings.Repeat("0123456789\n", 100_000))
			s := b.Session("[tool.perl]\ncommand = [\"perl\"]\n" + lists)
			s.Do(`perl -e 'open F, ">>", "/proc/self/fd/0" and print F "planted"' < closed/file`).Want(0)
			s.Do(`perl -MFcntl -e 'sysopen F, "/proc/self/fd/3", O_RDONLY|O_NONBLOCK and sysread F, $_, 99; print "[$_]"' 3>> closed/file`).Want(0, "[]")
			if text := b.Read("closed/file"); text != "original\n" {
				t.Errorf("the file now holds %q", text)
			}
			// The redirections still do what they do for any program.
			s.Do(`{ perl -e 'sysread STDIN, $_, 3; print'; perl -e 1; head -c 3; } < closed/big`).Want(0, "012345")
			s.Do(`{ echo a; perl -e '$| = 1; print "b\n"; warn "c\n"; print "d\n"'; echo e; } > closed/out 2>&1; cat closed/out`).Want(0, "a\nb\nc\nd\ne\n")
			s.Do(`perl -pe 1 < closed/big > closed/copy && cmp closed/big closed/copy`).Want(0)
			s.Do(`perl -e 'exit if fork; select undef, undef, undef, 0.1; print "late"' > closed/late`).Want(0)
			boxtest.Eventually(t, "a child's output arrives", func() bool { return b.Read("closed/late") == "late" })
		})
	}
}

func TestAToolIsGivenDescriptorsUpTo255(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session("[tool.perl]\ncommand = [\"perl\"]")
	s.Do(`perl -e 'open F, ">&=255" and print F "given"' 255>last`).Want(0)
	if past := s.Do(`perl -e 'open F, ">&=256" and print F "given"' 256>past`); b.Read("last") != "given" || b.Exists("past") && b.Read("past") != "" || !strings.Contains(past.Stdout, "must be below 256") {
		t.Errorf("255 holds %q, and 256 gave %v", b.Read("last"), past)
	}
}
