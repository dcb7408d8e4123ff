package utility_test

import (
	"fmt"
	"strings"
	"testing"

	"boxwood/services/vocabulary"
)

// newTree has 300 files in one directory, d, and gives their names.
func newTree(t *testing.T) (*folder, []string) {
	f := newFolder(t)
	f.want("", "", "mkdir", "d", "x")
	names := make([]string, 300)
	for i := range names {
		names[i] = fmt.Sprintf("d/%03d.txt", i)
		f.write(names[i], names[i]+"\n")
	}
	return f, names
}

// asked counts the acts of one operation since an earlier count of events.
func (f *folder) asked(since int, operation string) (count int) {
	for _, event := range f.policy.Events()[since:] {
		if event.Input.Operation == operation {
			count++
		}
	}
	return count
}

func TestManyFilesTakeFewRequestsAndEachItsDecision(t *testing.T) {
	t.Parallel()
	f, names := newTree(t)
	for _, c := range []struct {
		args      []string
		operation string
	}{
		{[]string{"cp", "-a", "d", "e"}, vocabulary.WriteContent},
		{[]string{"diff", "-r", "d", "e"}, vocabulary.ReadContent},
		{[]string{"tar", "cf", "t", "d"}, vocabulary.ReadContent},
		{[]string{"tar", "xf", "t", "-C", "x"}, vocabulary.WriteContent},
		{[]string{"diff", "-r", "d", "x/d"}, vocabulary.ReadContent},
		{[]string{"chmod", "-R", "g+w", "d"}, vocabulary.SetPermissions},
		{append([]string{"wc"}, names...), vocabulary.ReadContent},
		{append([]string{"ls", "-l"}, names...), vocabulary.ReadMetadata},
		{append([]string{"rm"}, names...), vocabulary.RemoveFile},
	} {
		requests, events := f.policy.Requests(), len(f.policy.Events())
		r := f.run("", c.args...)
		if requests = f.policy.Requests() - requests; r.status != 0 || requests > 30 || f.asked(events, c.operation) < len(names) {
			t.Errorf("%s: %d requests, %d of %s, %q", c.args[:2], requests, f.asked(events, c.operation), c.operation, r.stderr)
		}
	}
}

func TestARefusalInABatchStopsOnlyItsFile(t *testing.T) {
	t.Parallel()
	f, names := newTree(t)
	f.want("", "", "tar", "cf", "t", "d")
	f.policy.Forbid = func(act vocabulary.Act) bool {
		reads := act.Input.Operation == vocabulary.ReadContent
		return reads && strings.HasSuffix(act.Input.Path, "/100.txt") || act.Action != vocabulary.FsRead && strings.HasSuffix(act.Input.Path, "/200.txt")
	}
	for _, c := range []struct {
		args    []string
		denials int
		lists   []string
		left    int
	}{
		{[]string{"cp", "-r", "d", "e"}, 2, []string{"ls", "e"}, 298},
		{[]string{"tar", "xf", "t", "-C", "x"}, 1, []string{"ls", "x/d"}, 299},
		{[]string{"tar", "cf", "u", "d"}, 1, []string{"tar", "tf", "u"}, 1 + 299},
		{append([]string{"cat"}, names...), 1, append([]string{"cat"}, names...), 299},
		{[]string{"chmod", "-R", "u+x", "d"}, 1, []string{"find", "d", "-type", "f", "-perm", "-u+x"}, 299},
		{append([]string{"rm"}, names...), 1, []string{"ls", "d"}, 1},
	} {
		r := f.run("", c.args...)
		if left := strings.Count(f.run("", c.lists...).stdout, "\n"); r.status == 0 || strings.Count(r.stderr, "policy denied") != c.denials || left != c.left {
			t.Errorf("%s left %d, and gave %d, %q", c.args[:2], left, r.status, r.stderr)
		}
	}
}

func TestFindDescribesOnlyTheFilesThatReachATestOfDetails(t *testing.T) {
	t.Parallel()
	f, _ := newTree(t)
	requests, events := f.policy.Requests(), len(f.policy.Events())
	f.want("d/000.txt\nd/100.txt\nd/200.txt\n", "", "find", "d", "-name", "?00.txt", "-size", "1")
	if asked := f.asked(events, vocabulary.ReadMetadata); asked != 1+3 || f.policy.Requests()-requests != 3 {
		t.Errorf("described %d in %d requests", asked, f.policy.Requests()-requests)
	}
}
