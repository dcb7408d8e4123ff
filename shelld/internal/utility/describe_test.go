package utility_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func (f *folder) want(stdout, stdin string, args ...string) {
	f.Helper()
	if r := f.run(stdin, args...); r != (result{stdout: stdout}) {
		f.Errorf("%q gave %+v, want %q", args, r, stdout)
	}
}

func TestTreeDrawsWhatItsOptionsKeep(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.want("", "", "mkdir", "-p", "src/deep", "vendor")
	f.want("", "", "touch", ".hidden", "a.md", "src/b.go", "src/deep/c.go", "vendor/d.go")
	f.want("", "", "ln", "-s", "a.md", "link")
	f.want(".\n|-- a.md\n|-- link -> a.md\n`-- src\n    |-- b.go\n    `-- deep\n        `-- c.go\n\n3 directories, 4 files\n", "", "tree", "-I", "vendor|none")
	f.want(".\n|-- src\n|-- vendor\n|-- .hidden\n|-- a.md\n`-- link -> a.md\n", "", "tree", "-aL1", "--dirsfirst", "--noreport")
	f.want("src\n└── deep\n\n2 directories\n", "", "tree", "-d", "--charset=utf-8", "src")
	f.want("src\nsrc/deep/\nsrc/deep/c.go\n", "", "tree", "-fiF", "-P", "c*", "--noreport", "src")
	if r := f.run("", "tree", "/"); r.status != 2 || !strings.Contains(r.stderr, "policy denied") {
		t.Errorf("a folder that the policy hides gave %+v", r)
	}
}

func TestUnzipWritesNothingOutsideItsFolderOrOverAFile(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, entry := range [][2]string{{"../up", "x"}, {"/rooted", "x"}, {"link", ".."}, {"link/through", "x"}, {"mine", "theirs"}} {
		header := &zip.FileHeader{Name: entry[0]}
		if header.SetMode(0o644); entry[0] == "link" {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		content, _ := writer.CreateHeader(header)
		_, _ = content.Write([]byte(entry[1]))
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	f.write("z.zip", archive.String())
	f.want("", "", "mkdir", "out")
	f.write("out/mine", "mine")
	if r := f.run("", "unzip", "-q", "z.zip", "-d", "out"); r.status == 0 || f.read("out/rooted") != "x" || f.read("out/mine") != "mine" {
		t.Errorf("got %+v", r)
	}
	if beside, _ := os.ReadDir(f.dir); len(beside) != 2 {
		t.Errorf("the folder above holds %v", beside)
	}
}

func TestFileNamesMediaTypes(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("text", "café\n")
	f.write("empty", "")
	f.want("", "", "gzip", "-k", "text")
	f.want("text:    text/plain; charset=utf-8\ntext.gz: application/gzip\nempty:   inode/x-empty\n.:       inode/directory\n", "", "file", "text", "text.gz", "empty", ".")
	f.want("application/json\n", `{"a": 1}`, "file", "-b", "--mime-type", "-")
	if r := f.run("", "file", "/etc/passwd"); r.status != 1 || r.stdout != "" {
		t.Errorf("a file that the policy hides gave %+v", r)
	}
}

func TestIconvLeavesItsOutputAloneWhenItFails(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("f", "caf\xe9")
	if r := f.run("", "iconv", "-f", "utf-8", "-t", "utf-16", "-o", "f", "f"); r.status != 1 || f.read("f") != "caf\xe9" {
		t.Errorf("got %+v and %q", r, f.read("f"))
	}
	if f.want("", "", "iconv", "-f", "latin1", "-t", "utf-8", "-o", "f", "f"); f.read("f") != "café" {
		t.Errorf("got %q", f.read("f"))
	}
}

func TestEnvsubstReplacesOnlyPlainReferences(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	const input = "$TZ ${TZ}x $TZx ${TZ:-a} $1 $$LC_ALL\n${TZ"
	f.want("UTC UTCx  ${TZ:-a} $1 $C\n${TZ", input, "envsubst")
	f.want("$TZ ${TZ}x $TZx ${TZ:-a} $1 $C\n${TZ", input, "envsubst", "${LC_ALL}")
	f.want("A\nB\n", "", "envsubst", "-v", "$A,${B}")
}

func TestDfDescribesItsOperand(t *testing.T) {
	t.Parallel()
	r := newFolder(t).run("", "df", "-k", ".", "nope")
	if !regexp.MustCompile(`^Filesystem +1K-blocks .*\n- +[1-9]\d* +\d+ +\d+ +\d+% \.\n$`).MatchString(r.stdout) || r.status != 1 {
		t.Errorf("got %+v", r)
	}
}
