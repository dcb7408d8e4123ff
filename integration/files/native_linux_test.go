package files

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

func init() {
	programs["random"] = randomOperations
	programs["obey"] = obey
}

// randomOperations prints the result of each of a seeded sequence of operations.
func randomOperations(args []string) error {
	seed, _ := strconv.ParseUint(args[0], 10, 64)
	random := rand.New(rand.NewPCG(seed, 7))
	name := func() string {
		path := string(rune('a' + random.IntN(4)))
		for random.IntN(3) == 0 {
			path += "/" + string(rune('a'+random.IntN(3)))
		}
		return path
	}
	held := []*os.File{nil}
	for step := range 1200 {
		a, b, data, offset := name(), name(), []byte(strconv.Itoa(step)), int64(random.IntN(6000))
		file := held[len(held)-1-random.IntN(min(len(held), 3))]
		var result any
		var err error
		switch op := random.IntN(17); op {
		case 0, 1:
			err = os.Mkdir(a, 0o755)
		case 2:
			err = os.WriteFile(a, data, 0o644)
		case 3:
			err = os.Symlink(b, a)
		case 4, 5:
			err = unix.Rename(a, b)
		case 6:
			err = os.Link(a, b)
		case 7, 8:
			err = os.Remove(a)
		case 9:
			data, err = os.ReadFile(a)
			result = crc32.ChecksumIEEE(data)
		case 10:
			result, err = os.ReadDir(a)
		case 11:
			err = os.Truncate(a, offset)
		case 12:
			err = os.Chmod(a, 0o700|os.FileMode(step&0o55))
		case 13:
			var stat unix.Stat_t
			if err = unix.Lstat(a, &stat); stat.Mode&unix.S_IFMT == unix.S_IFREG {
				result = []any{stat.Mode, stat.Size, stat.Nlink}
			}
		case 14:
			if file, err = os.OpenFile(a, os.O_RDWR|os.O_CREATE|os.O_APPEND*random.IntN(2), 0o644); err == nil {
				held = append(held, file)
			}
		case 15:
			if _, err = file.Seek(offset, 0); err == nil {
				_, err = file.Write(data)
			}
		case 16:
			data = make([]byte, 8192)
			n, _ := file.ReadAt(data, 0)
			result = crc32.ChecksumIEEE(data[:n])
		}
		fmt.Println(step, a, b, result, err)
	}
	return nil
}

func TestRandomOperationsLeaveTheSameTree(t *testing.T) {
	t.Parallel()
	for _, seed := range []string{"1", "2", "3"} {
		b, self := nativeBox(t, boxtest.PermitAll, "")
		plain := boxtest.TempDir(t)
		boxtest.Must(t, os.Chmod(plain, 0o755))
		want, got := strings.Split(outside(t, plain, "random", seed).Want(0).Stdout, "\n"), strings.Split(b.Sh(self+" random "+seed).Want(0).Stdout, "\n")
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("seed %s: got %q, want %q, after\n%s", seed, got[i], want[i], strings.Join(want[max(0, i-15):i], "\n"))
			}
		}
		if got, want := snapshot(t, b.Workspace), snapshot(t, plain); got != want {
			t.Fatalf("seed %s: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

// obey does what each line of its input says, and answers with that line's number.
func obey([]string) error {
	var held *os.File
	var mapped []byte
	lines := bufio.NewScanner(os.Stdin)
	for number := 1; lines.Scan(); number++ {
		verb, name, _ := strings.Cut(lines.Text(), " ")
		var result any = "ok"
		var err error
		switch verb {
		case "read":
			result, err = text(os.ReadFile(name))
		case "write":
			err = os.WriteFile(name, []byte("inside"), 0o644)
		case "size":
			var stat unix.Stat_t
			err = unix.Stat(name, &stat)
			result = stat.Size
		case "list":
			result, err = os.ReadDir(name)
		case "rename":
			err = os.Rename(name, name+".moved")
		case "hold":
			held, err = os.OpenFile(name, os.O_RDWR, 0)
		case "close":
			err = held.Close()
		case "map":
			mapped, err = unix.Mmap(int(held.Fd()), 0, 4, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		case "poke":
			copy(mapped, name)
			err = unix.Msync(mapped, unix.MS_SYNC)
		case "peek":
			result = string(mapped)
		case "flock":
			err = unix.Flock(int(held.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		case "lock":
			err = unix.FcntlFlock(held.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
		case "wait":
			err = unix.FcntlFlock(held.Fd(), unix.F_SETLKW, &unix.Flock_t{Type: unix.F_WRLCK})
			for errors.Is(err, unix.EINTR) {
				err = unix.FcntlFlock(held.Fd(), unix.F_SETLKW, &unix.Flock_t{Type: unix.F_WRLCK})
			}
		case "run":
			err = exec.Command(name, "cat", "/dev/null").Run()
		}
		if errno, ok := errors.AsType[unix.Errno](err); ok {
			result = unix.ErrnoName(errno)
		} else if err != nil {
			result = err
		}
		fmt.Printf("<%d>%v</%[1]d>\n", number, result)
	}
	return nil
}

// puppet is the program obey, in a running box.
type puppet struct {
	*boxtest.Process
	t    *testing.T
	sent int
}

func startPuppet(t *testing.T, b *boxtest.Box, self string) *puppet {
	return &puppet{Process: b.Start("-c", self+" obey"), t: t}
}

func (p *puppet) ask(line string) string {
	p.t.Helper()
	p.sent++
	p.Send(line)
	p.Await(fmt.Sprintf("</%d>", p.sent))
	_, answer, _ := strings.Cut(p.Output().Stdout, fmt.Sprintf("<%d>", p.sent))
	answer, _, _ = strings.Cut(answer, "</")
	return answer
}

func (p *puppet) want(line, answer string) {
	p.t.Helper()
	if got := p.ask(line); got != answer {
		p.t.Errorf("%s: got %q, want %q", line, got, answer)
	}
}

// soon allows for the watcher, but for less than the time after which the kernel's cache ends by itself.
func (p *puppet) soon(line, answer string) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); p.ask(line) != answer; {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s never gave %q", line, answer)
		}
	}
}

func TestAnEditOutsideIsSeenInside(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, boxtest.PermitAll, "")
	p := startPuppet(t, b, self)
	p.want("read d/f", "ENOENT")
	for i := range 20 {
		content := strings.Repeat(strconv.Itoa(i), 1+i/2)
		switch i % 4 {
		case 2:
			b.Write("new", content)
			boxtest.Must(t, os.Rename(b.Path("new"), b.Path("d/f")))
		case 3:
			boxtest.Must(t, os.RemoveAll(b.Path("d")))
			fallthrough
		default:
			b.Write("d/f", content)
		}
		p.want("read d/f", content)
	}
	b.Write("d/f", "four")
	p.soon("size d/f", "4")
	p.want("hold d/f", "ok")
	b.Write("new", "replaced")
	boxtest.Must(t, os.Rename(b.Path("new"), b.Path("d/f")))
	p.soon("size d/f", "8")
	b.Write("d/g", "")
	boxtest.Must(t, os.Remove(b.Path("d/f")))
	p.want("list d", "[- g]")
	p.want("read d/f", "ENOENT")

	for _, target := range []string{"d/g", "absent", "d/g"} {
		boxtest.Must(t, errors.Join(os.RemoveAll(b.Path("l")), os.Symlink(target, b.Path("l"))))
		p.want("read l", map[string]string{"absent": "ENOENT"}[target])
	}
	boxtest.Must(t, os.Remove(b.Path("d/g")))
	b.Write("d/g/f", "now a folder")
	p.soon("read d/g/f", "now a folder")
}

func TestLocksAndMappingsAreTheHosts(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, boxtest.PermitAll, "")
	b.Write("f", "....")
	host, err := os.OpenFile(b.Path("f"), os.O_RDWR, 0)
	boxtest.Must(t, err)
	defer host.Close()
	lock := func(kind int16) error { return unix.FcntlFlock(host.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind}) }
	p := startPuppet(t, b, self)
	p.want("hold f", "ok")

	boxtest.Must(t, errors.Join(lock(unix.F_WRLCK), unix.Flock(int(host.Fd()), unix.LOCK_EX)))
	p.want("lock", "EAGAIN")
	p.want("flock", "EAGAIN")
	boxtest.Must(t, errors.Join(lock(unix.F_UNLCK), unix.Flock(int(host.Fd()), unix.LOCK_UN)))
	p.want("wait", "ok")
	p.want("flock", "ok")
	if lock(unix.F_RDLCK) == nil || unix.Flock(int(host.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil {
		t.Error("the host took a lock that the box holds")
	}
	p.want("map", "ok")
	p.want("poke made", "ok")
	if b.Read("f") != "made" {
		t.Errorf("the mapping left %q", b.Read("f"))
	}
	b.Write("f", "host")
	p.soon("peek", "host")
	p.want("close", "ok")
	boxtest.Must(t, lock(unix.F_WRLCK))
}

func TestExecIsDecided(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, boxtest.PermitAll+forbid("no_run", "fs:read",
		`context.input.path == "~/project/refused" && context.input.operation == Box::FsReadOperation::"exec"`), "")
	for _, name := range []string{"permitted", "refused"} {
		boxtest.WriteProgram(t, b.Path(name), []byte("#!/bin/sh\n"))
	}
	p := startPuppet(t, b, self)
	p.want("run ./permitted", "ok")
	p.want("run ./refused", "EACCES")
	p.want("read refused", "#!/bin/sh\n")
}

func TestAccessFailsWhenFsdDies(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, boxtest.PermitAll, "")
	b.Write("f", "content")
	p := &puppet{Process: b.Start("-c", self+" obey; until "+self+" cat f; do sleep 0.05; done; echo ' again'"), t: t}
	p.want("read f", "content")
	b.Signal("fsd", unix.SIGKILL)
	p.soon("read f", "ENOTCONN")
	p.want("write g", "ENOTCONN")
	p.Wait().Want(0, "content again")
	if b.Exists("g") {
		t.Error("a write fell through")
	}
}

func TestADirectGrantInsideIsUndecided(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, boxtest.PermitAll+forbid("no_reads", "fs:read", `context.input.path like "~/project/*"`),
		`read = ["<WORKSPACE>/modules"]`)
	b.Write("modules/m", "direct")
	b.Write("f", "decided")
	result := b.Sh(self+" cat modules/m; "+self+" cat f").Want(1, "no policy decision over these paths", "project/modules", "[policy: no_reads]")
	if result.Stdout != "direct" || slices.ContainsFunc(decisions(b), func(d decision) bool { return d.path == "~/project/modules/m" }) {
		t.Error(result)
	}
}

func TestMasksHoldInAGrant(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	for _, lists := range []string{"read = [\"<WORKSPACE>\"]\nwrite = [\"<WORKSPACE>\"]", `mediated = ["<WORKSPACE>"]`} {
		b, self := boxtest.New(t, boxtest.PermitAll), boxtest.Self(t)
		b.Configure(fmt.Sprintf("command = [%q]\n[agent.filesystem]\n%s\ndeny = [\"<WORKSPACE>/d/.env\", \"<WORKSPACE>/absent\"]", self, lists))
		b.Write("d/.env", "leak")
		b.Write("d/f", "open")
		p := &puppet{Process: b.Start("obey"), t: t}
		p.want("read d/f", "open")
		p.want("write g", "ok")
		p.want("read d/.env", "EACCES")
		p.want("write absent", "EACCES")
		p.want("rename d", "EACCES")
		b.Write("new", "replaced outside")
		boxtest.Must(t, os.Rename(b.Path("new"), b.Path("d/.env")))
		p.want("read d/.env", "EACCES")
		p.Wait().Want(0)
		if recorded := len(decisions(b)) > 0; b.Exists("absent") || recorded != strings.HasPrefix(lists, "mediated") {
			t.Errorf("with %s, recorded %v", lists, decisions(b))
		}
	}
}
