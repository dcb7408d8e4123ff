package files

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

// An operation runs in a folder that holds f, g, d/x, the empty e, and l, a link to f.
type operation struct {
	name string
	// asks are the decisions that it takes, as "operation path".
	asks []string
	// prints is what a read shows. An operation that prints nothing changes the disk.
	prints        string
	shell, python string
	// native is nil for what the kernel answers from its cache.
	native func() (any, error)
}

func does(err error) (any, error) { return "", err }

func text(data []byte, err error) (any, error) { return string(data), err }

func write(name string, flag int) (any, error) {
	file, err := os.OpenFile(name, flag, 0o666)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return does(errOf(file.WriteString("new")))
}

var longAgo = time.Unix(1e9, 0)

var operations = []operation{
	{"read", []string{"read_content f"}, "content-f", "cat f", "print(open('f').read())",
		func() (any, error) { return text(os.ReadFile("f")) }},
	{"read-by-link", []string{"read_content f"}, "content-f", "cat d/../l", "print(open('d/../l').read())",
		func() (any, error) { return text(os.ReadFile("d/../l")) }},
	{"list", []string{"enumerate d"}, "x", "ls d", "print(*os.listdir('d'))",
		firstEntry},
	{"stat", []string{"read_metadata f"}, "9", "stat -c %s f", "print(os.stat('f').st_size)", nil},
	{"readlink", []string{"read_link l"}, "f", "readlink l", "print(os.readlink('l'))", nil},
	{"chdir", []string{"change_dir d"}, "in", "cd d && echo in", "os.chdir('d'); print('in')", nil},
	{"test-exec", []string{"exec d/x"}, "yes", "test -x d/x && echo yes", "assert os.access('d/x', os.X_OK); print('yes')", nil},
	{"create", []string{"write_content n"}, "", "printf new >n", "open('n', 'w').write('new')",
		func() (any, error) { return write("n", os.O_WRONLY|os.O_CREATE|os.O_TRUNC) }},
	{"overwrite", []string{"write_content f"}, "", "printf new >l", "open('l', 'w').write('new')",
		func() (any, error) { return write("l", os.O_WRONLY|os.O_CREATE|os.O_TRUNC) }},
	{"append", []string{"write_content f"}, "", "printf new >>f", "open('f', 'a').write('new')",
		func() (any, error) { return write("f", os.O_WRONLY|os.O_APPEND) }},
	{"update", []string{"read_content f", "write_content f"}, "", "printf new 1<>f", "open('f', 'r+').write('new')",
		func() (any, error) { return write("f", os.O_RDWR) }},
	{"truncate", []string{"write_content f"}, "", "truncate -s 2 f", "os.truncate('f', 2)",
		func() (any, error) { return does(os.Truncate("f", 2)) }},
	{"times", []string{"write_content f"}, "", "touch -c -d @1000000000 f", "os.utime('f', (1e9, 1e9))",
		func() (any, error) { return does(os.Chtimes("f", longAgo, longAgo)) }},
	{"mkdir", []string{"create_dir n"}, "", "mkdir n", "os.mkdir('n')",
		func() (any, error) { return does(os.Mkdir("n", 0o777)) }},
	{"chmod", []string{"set_permissions f"}, "", "chmod 600 l", "os.chmod('l', 0o600)",
		func() (any, error) { return does(os.Chmod("l", 0o600)) }},
	{"symlink", []string{"symlink n"}, "", "ln -s g n", "os.symlink('g', 'n')",
		func() (any, error) { return does(os.Symlink("g", "n")) }},
	{"link", []string{"read_content f", "write_content f", "write_content n"}, "", "ln f n", "os.link('f', 'n')",
		func() (any, error) { return does(os.Link("f", "n")) }},
	{"unlink", []string{"remove_file l"}, "", "rm l", "os.remove('l')",
		func() (any, error) { return does(syscall.Unlink("l")) }},
	{"rmdir", []string{"remove_dir e"}, "", "rmdir e", "os.rmdir('e')",
		func() (any, error) { return does(syscall.Rmdir("e")) }},
	{"rename", []string{"read_content f", "rename f", "rename n"}, "", "mv f n", "os.rename('f', 'n')",
		func() (any, error) { return does(os.Rename("f", "n")) }},
	{"replace", []string{"read_content f", "rename f", "rename g", "remove_file g"}, "", "mv f g", "os.replace('f', 'g')",
		func() (any, error) { return does(os.Rename("f", "g")) }},
	{"move-folder", []string{"enumerate d", "rename d", "rename n", "read_content d/x", "rename d/x", "rename n/x"}, "",
		"mv d n", "os.rename('d', 'n')", func() (any, error) { return does(os.Rename("d", "n")) }},
}

func firstEntry() (any, error) {
	entries, err := os.ReadDir("d")
	if err != nil {
		return "", err
	}
	return entries[0].Name(), nil
}

func init() {
	programs["operate"] = func(args []string) error {
		result, err := operations[slices.IndexFunc(operations, func(op operation) bool { return op.name == args[0] })].native()
		fmt.Print(result)
		return err
	}
}

var actionOf = map[string]string{
	"read_content": "Read", "read_metadata": "Read", "enumerate": "Read", "read_link": "Read", "change_dir": "Read", "exec": "Read",
	"write_content": "Write", "create_dir": "Write", "set_permissions": "Write", "symlink": "Write",
	"remove_file": "Delete", "remove_dir": "Delete", "rename": "Move",
}

// A cell is an operation with one of its decisions forbidden, or none.
type cell struct {
	operation
	folder, forbidden string
}

func cells() (all []cell, policy string) {
	policy = boxtest.PermitAll
	for _, op := range operations {
		all = append(all, cell{op, op.name, ""})
		for i, ask := range op.asks {
			c := cell{op, fmt.Sprint(op.name, "-", i), ask}
			verb, path, _ := strings.Cut(ask, " ")
			policy += forbid(c.folder, "fs:"+strings.ToLower(actionOf[verb]), fmt.Sprintf(
				`context.input.path == "~/project/%s/%s" && context.input.operation == Box::Fs%sOperation::%q`, c.folder, path, actionOf[verb], verb))
			all = append(all, c)
		}
	}
	return all, policy
}

func furnish(b *boxtest.Box, folder string) {
	b.Write(folder+"/f", "content-f")
	b.Write(folder+"/g", "content-g")
	b.Write(folder+"/d/x", "content-x")
	boxtest.Must(b.T, os.Chmod(b.Path(folder+"/d/x"), 0o755))
	boxtest.Must(b.T, os.Mkdir(b.Path(folder+"/e"), 0o755))
	boxtest.Must(b.T, os.Symlink("f", b.Path(folder+"/l")))
}

func TestOperationsMatrix(t *testing.T) {
	all, policy := cells()
	t.Run("shell", func(t *testing.T) {
		t.Parallel()
		runMatrix(t, boxtest.New(t, policy), all, "agent", func(op operation) string { return op.shell })
	})
	t.Run("python", func(t *testing.T) {
		t.Parallel()
		boxtest.Program(t, "python3")
		runMatrix(t, boxtest.New(t, policy), all, "agent", func(op operation) string { return `python3 -c "import os; ` + op.python + `"` })
	})
	t.Run("native", func(t *testing.T) {
		t.Parallel()
		b, self := nativeBox(t, policy, "")
		decided := slices.DeleteFunc(slices.Clone(all), func(c cell) bool { return c.native == nil })
		runMatrix(t, b, decided, "tool.native", func(op operation) string { return self + " operate " + op.name })
	})
}

func runMatrix(t *testing.T, b *boxtest.Box, all []cell, caller string, command func(operation) string) {
	var script strings.Builder
	for _, c := range all {
		furnish(b, c.folder)
		fmt.Fprintf(&script, "(cd %[1]s && { %s; }) >%[1]s.out 2>%[1]s.err; echo $? >%[1]s.status\n", c.folder, command(c.operation))
	}
	before := snapshot(t, b.Path(all[0].folder))
	b.Sh(script.String()).Want(0)
	records := decisions(b)
	for _, c := range all {
		out, stderr, succeeded := strings.TrimSpace(b.Read(c.folder+".out")), b.Read(c.folder+".err"), b.Read(c.folder+".status") == "0\n"
		after, asked := snapshot(t, b.Path(c.folder)), c.recorded(records, caller)
		if c.forbidden != "" {
			// A test of a file only says no.
			explained := strings.Contains(stderr, "[policy: "+c.folder+"]: Not here.") || c.name == "test-exec"
			if succeeded || out != "" || after != before || !explained || !slices.Contains(asked, "deny "+c.forbidden) {
				t.Errorf("%s with %s forbidden: printed %q, %q; recorded %q; left\n%s", c.name, c.forbidden, out, stderr, asked, after)
			}
			continue
		}
		if want := c.onTheHost(b, before); !succeeded || out != c.prints || after != want || (after == before) == (c.prints == "") {
			t.Errorf("%s: printed %q, %q; left\n%swant\n%s", c.name, out, stderr, after, want)
		}
		if got := strings.ReplaceAll(strings.Join(asked, ", "), "permit ", ""); got != strings.Join(c.asks, ", ") {
			t.Errorf("%s: recorded %q, want %q", c.name, asked, c.asks)
		}
	}
}

// recorded gives the cell's decisions, less the looks that a utility takes before it acts.
func (c cell) recorded(records []decision, caller string) []string {
	var asked []string
	for _, record := range records {
		path, ours := strings.CutPrefix(record.path, "~/project/"+c.folder+"/")
		if ours && record.caller == caller && (record.operation != "read_metadata" || c.name == "stat") {
			asked = append(asked, record.verdict+" "+record.operation+" "+path)
		}
	}
	return asked
}

// onTheHost gives the tree that the operation leaves with no box.
func (c cell) onTheHost(b *boxtest.Box, unchanged string) string {
	if c.prints != "" {
		return unchanged
	}
	folder := b.Path("../host/" + c.name)
	furnish(b, folder)
	outside(b.T, folder, "operate", c.name).Want(0)
	return snapshot(b.T, folder)
}
