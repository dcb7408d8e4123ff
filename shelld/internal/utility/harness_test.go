package utility_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"boxwood/services/filegate"
	"boxwood/services/filegate/gatetest"
	"boxwood/services/vocabulary"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility"
)

// A folder runs utilities with no shell: they can start no command, and reach nothing outside it.
type folder struct {
	testing.TB
	dir       string
	policy    *gatetest.Policy
	gate      *filegate.Gate
	locale    string
	transport *http.Transport
}

func newFolder(t testing.TB) *folder {
	f := &folder{TB: t, locale: "C", transport: &http.Transport{DisableCompression: true}}
	f.dir, _ = gatetest.New(t, "/").Realpath(t.TempDir(), true)
	f.policy = &gatetest.Policy{Forbid: func(act vocabulary.Act) bool { return !strings.HasPrefix(act.Input.Path+"/", f.dir+"/") }}
	f.gate = gatetest.With(t, f.dir, f.policy)
	return f
}

func (f *folder) write(name, text string) {
	if err := os.WriteFile(f.dir+"/"+name, []byte(text), 0o644); err != nil {
		f.Fatal(err)
	}
}

func (f *folder) read(name string) string {
	data, err := os.ReadFile(f.dir + "/" + name)
	if err != nil {
		f.Fatal(err)
	}
	return string(data)
}

type result struct {
	stdout, stderr string
	status         int
}

func (f *folder) run(stdin string, args ...string) result {
	var stdout bytes.Buffer
	r := f.stream(f.Context(), strings.NewReader(stdin), &stdout, args...)
	r.stdout = stdout.String()
	return r
}

func (f *folder) stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) result {
	var stderr bytes.Buffer
	status := utility.Table[args[0]].Run(&command.Call{
		Context: ctx, Args: args, Dir: f.dir, Env: []string{"LC_ALL=" + f.locale, "TZ=UTC", utility.SecondTry},
		Umask: 0o022, Files: f.gate.WithContext(ctx),
		Stdin: pipe{ctx, stdin, io.Discard}, Stdout: pipe{ctx, nil, stdout}, Stderr: pipe{ctx, nil, &stderr}, Shell: f,
	})
	return result{stderr: stderr.String(), status: status}
}

type file struct{ *os.File }

func (file) IsTerminal() bool { return false }

func (f *folder) Open(name string, flag int, perm fs.FileMode) (command.Stream, error) {
	opened, err := f.gate.OpenFile(name, flag, perm)
	return file{opened}, err
}

func (*folder) Device(string) (fs.FileInfo, bool)      { return nil, false }
func (*folder) Run(context.Context, command.Child) int { return 127 }
func (*folder) LookPath(string) []string               { return nil }
func (f *folder) Transport() *http.Transport           { return f.transport }

type pipe struct {
	ctx context.Context
	io.Reader
	writer io.Writer
}

func (p pipe) Write(data []byte) (int, error) {
	if p.ctx.Err() != nil {
		return 0, syscall.EPIPE
	}
	return p.writer.Write(data)
}

func (pipe) Seek(int64, int) (int64, error) { return 0, syscall.ESPIPE }
func (pipe) Close() error                   { return nil }
func (pipe) Stat() (fs.FileInfo, error)     { return os.Stat(os.DevNull) }
func (pipe) IsTerminal() bool               { return false }

// repeated reads as a text, over and over, up to a size.
func repeated(text string, size int64) io.Reader {
	return io.LimitReader(&repeater{text: strings.Repeat(text, 1+(64<<10)/len(text))}, size)
}

type repeater struct {
	text string
	at   int
}

func (r *repeater) Read(data []byte) (int, error) {
	n := copy(data, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}
