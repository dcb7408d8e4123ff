package gitindex

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// made returns an index of git's own making, with its repository's config.
func made(t *testing.T, format, then string) (index, config []byte) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	command := exec.Command("sh", "-ec", `git init -q --object-format=`+format+`
		long=$(printf %0200d 0); mkdir -p QQ $long; touch a ..b QQ/x $long/f é; git add -A; git write-tree; touch later; git add -N later
		`+then)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	index, _ = os.ReadFile(dir + "/.git/index")
	config, _ = os.ReadFile(dir + "/.git/config")
	return index, config
}

func TestOnlyAnIndexOfItsOwnTreePasses(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		for _, then := range []string{"git rm -q --cached later", "", "git update-index --index-version 4"} {
			index, config := made(t, format, then)
			if !StaysInside(index, config) {
				t.Errorf("%s, %q: refused", format, then)
			}
			for _, name := range []string{"../x", "/Q/x", "Q/..", ".GIT", "./xx", "Q\x00/x"} {
				if StaysInside(bytes.Replace(index, []byte("QQ/x"), []byte(name), 1), config) {
					t.Errorf("%s, %q: %q passed", format, then, name)
				}
			}
			if StaysInside(index[:len(index)-1], config) {
				t.Errorf("%s, %q: passed when cut short", format, then)
			}
		}
	}
	for _, then := range []string{"git update-index --split-index", "git -c index.threads=2 add later"} {
		if StaysInside(made(t, "sha1", then)) {
			t.Errorf("%q passed", then)
		}
	}
}

func FuzzStaysInside(f *testing.F) {
	for _, version := range []byte{2, 4} {
		f.Add(slices.Concat([]byte{'D', 'I', 'R', 'C', 0, 0, 0, version, 0, 0, 0, 1}, make([]byte, 61), []byte("\x01a\x00"), make([]byte, 20)))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		if StaysInside(index, nil) && index[7] == 2 && index[11] > 0 && index[72]&0x40 == 0 && bytes.HasPrefix(index[74:], []byte("../")) {
			t.Error("the first entry leads outside")
		}
	})
}
