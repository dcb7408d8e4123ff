package python

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// ownInstallation puts a copy of the system's Python first on the operator's PATH, as pyenv would, with a
// sitecustomize of its own.
func ownInstallation(t *testing.T, b *boxtest.Box, customize string) {
	program, err := filepath.EvalSymlinks(boxtest.Program(t, "/usr/bin/python3"))
	boxtest.Must(t, err)
	prefix, name := boxtest.TempDir(t), filepath.Base(program)
	library := filepath.Join(prefix, "lib", name)
	b.Write(library+"/sitecustomize.py", customize)
	modules, _ := filepath.Glob("/usr/lib*/" + name + "/*")
	for _, module := range modules {
		_ = os.Symlink(module, filepath.Join(library, filepath.Base(module))) // the system's sitecustomize stays out
	}
	data, err := os.ReadFile(program)
	boxtest.Must(t, err)
	boxtest.Must(t, os.Mkdir(prefix+"/bin", 0o755))
	boxtest.WriteProgram(t, prefix+"/bin/"+name, data)
	boxtest.Must(t, os.Symlink(name, prefix+"/bin/python3"))
	b.Env = append(b.Env, "PATH="+prefix+"/bin:"+os.Getenv("PATH"))
}

func TestModulesThatAnInstallationLoadsAtItsStartReachFiles(t *testing.T) {
	t.Parallel()
	b := newBox(t, noSecret)
	b.Write("secret", "leak")
	ownInstallation(t, b, `
import bz2, subprocess, tempfile, tokenize
from io import FileIO
from os import listdir
class Kept:
    from os import stat
    def size(self, path, *, read=open): return self.stat(path).st_size == len(read(path, "rb").read())`)
	const code = `
import bz2, subprocess, tempfile, tokenize, sitecustomize as site
with bz2.open("packed", "wt") as f: f.write("x")
with tempfile.NamedTemporaryFile(dir=".") as f: pass
print(sorted(site.listdir()), site.Kept().size("packed"), site.FileIO("packed").read(2), subprocess.getoutput("echo ran"))
tokenize.open("secret")`
	for _, command := range []string{"python3 -c ", "python3 -O -X dev -c "} {
		b.Sh(command+quote(code)).Want(1, "['packed', 'secret'] True b'BZ' ran", "[policy: no_secret]")
	}
}

func TestLookingForTranslationsIsNoRefusal(t *testing.T) {
	t.Parallel()
	system, own := newBox(t, boxtest.PermitAll), newBox(t, boxtest.PermitAll)
	ownInstallation(t, own, "import argparse")
	for _, b := range []*boxtest.Box{system, own} {
		b.Sh("LANG=de_DE.UTF-8 "+python(`import argparse, os; argparse.ArgumentParser().print_help(); os.path.exists("/usr/share/locale-langpack/de")`)).Want(0, "usage")
		if strings.Contains(b.Records(), "reach-floor") {
			t.Error("the records hold a refusal")
		}
	}
}
