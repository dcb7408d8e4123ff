package cpython

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindPassesOverScriptsOldVersionsAndTheWorkspace(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	write := func(name string) {
		must(os.MkdirAll(filepath.Dir(root+name), 0o755))
		must(os.WriteFile(root+name, nil, 0o755))
	}
	write("/shims/bin/python3")
	for prefix, name := range map[string]string{"/old": "python3.8", "/work/env": "python3.12", "/good": "python3.12"} {
		write(prefix + "/bin/" + name)
		write(prefix + "/lib/" + name + "/os.py")
		must(os.Symlink(name, root+prefix+"/bin/python3"))
	}
	previous := usualFolders
	usualFolders = nil
	t.Cleanup(func() { usualFolders = previous })

	path := strings.ReplaceAll("@/shims/bin:@/old/bin:@/work/env/bin", "@", root)
	if python, err := Find(path, root, []string{root + "/work"}); err == nil {
		t.Errorf("found %+v", python)
	}
	python, err := Find(path+":"+root+"/good/bin", root, []string{root + "/work"})
	must(err)
	if python.Program != root+"/good/bin/python3.12" || !slices.Contains(python.Libraries, root+"/good/lib") {
		t.Errorf("found %+v", python)
	}
}
