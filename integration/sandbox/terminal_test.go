package sandbox_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"unsafe"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"

	"boxwood/integration/boxtest"
)

// interactive reports what its terminal gives it: one key in raw mode, and then lines and signals.
func interactive([]string) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGWINCH, syscall.SIGCONT)
	go func() {
		for sig := range signals {
			width, height, _ := term.GetSize(0)
			fmt.Printf("signal %v at %dx%d\n", sig, width, height)
		}
	}()
	_, _, err := pty.Open()
	fmt.Println("own pty:", err)
	fmt.Println("controlling:", second(os.OpenFile("/dev/tty", os.O_RDWR, 0)))
	key := byte('x')
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, 0, syscall.TIOCSTI, uintptr(unsafe.Pointer(&key)))
	fmt.Println("typing refused:", errno != 0)

	cooked, _ := term.MakeRaw(0)
	fmt.Print("raw\r\n")
	keys := make([]byte, 4)
	_, _ = io.ReadFull(os.Stdin, keys)
	_ = term.Restore(0, cooked)
	fmt.Printf("keys %q\n", keys)
	var line string
	_, _ = fmt.Scanln(&line)
	fmt.Println("line", line)
	_, _ = term.MakeRaw(0) // as an agent that crashes leaves it
	os.Exit(3)
}

func init() { roles["interactive"] = interactive }

// A screen is the operator's terminal, with their shell in it.
type screen struct {
	*os.File
	t    *testing.T
	mu   sync.Mutex
	text string
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(data)
	return len(data), nil
}

// do types keys and waits for text, which it then clears from the screen with all before it.
func (s *screen) do(keys, text string) {
	s.t.Helper()
	boxtest.Must(s.t, second(s.WriteString(keys)))
	defer func() {
		if s.mu.Lock(); s.t.Failed() {
			s.t.Logf("the screen shows %q", s.text)
		}
		s.mu.Unlock()
	}()
	boxtest.Eventually(s.t, "the screen shows "+text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, rest, found := strings.Cut(s.text, text)
		if found {
			s.text = rest
		}
		return found
	})
}

func newScreen(t *testing.T, b *boxtest.Box) *screen {
	t.Helper()
	shell := exec.Command(boxtest.Program(t, "bash"), "--norc", "--noediting", "-i")
	shell.Env, shell.Dir = append(b.Env, "PS1=prompt>", "HISTFILE=", "RUN="+boxtest.Bin(t, "box-launch")+" "+b.Config+" --"), b.Workspace
	master, err := pty.StartWithSize(shell, &pty.Winsize{Cols: 80, Rows: 24})
	boxtest.Must(t, err)
	t.Cleanup(func() { _ = shell.Process.Signal(syscall.SIGHUP); _ = shell.Wait(); master.Close() })
	s := &screen{File: master, t: t}
	go io.Copy(struct{ io.Writer }{s}, master) //nolint:errcheck // it ends with the shell
	s.do("", "prompt>")
	return s
}

func TestTheTerminalReachesTheAgent(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(as("interactive"))
	s := newScreen(t, b)
	s.do("before=$(stty -g); $RUN\n", "own pty: <nil>\r\ncontrolling: <nil>\r\ntyping refused: true\r\nraw")
	s.do("\x1b[A\x03", `keys "\x1b[A\x03"`)
	s.do("\x03", "signal interrupt at 80x24")
	boxtest.Must(t, pty.Setsize(s.File, &pty.Winsize{Cols: 100, Rows: 30}))
	s.do("", "at 100x30")
	s.do("\x1a", "Stopped")
	s.do("[ $before = $(stty -g) ] && echo re''stored\n", "restored")
	s.do("fg\n", "signal continued")
	s.do("hello\r", "line hello")
	s.do("", "prompt>")
	s.do("echo status $?; [ $before = $(stty -g) ] && echo re''stored\n", "status 3\r\nrestored")
}

func TestATerminalInAPipelineOrTheBackground(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	s := newScreen(t, b)
	s.do("$RUN -c 'echo a; echo b' | tr ab AB\n", "A\r\nB\r\nprompt>")
	s.do("echo piped | $RUN -c 'tr a-z A-Z'\n", "PIPED\r\nprompt>")
	s.do("$RUN -c 'echo back$?' & wait $!; echo status $?\n", "back0")
	s.do("", "status 0")
	s.do("$RUN -c 'seq 100000'\n", "\r\n100000\r\nprompt>")
	s.do("$RUN -c 'echo sleep$?; sleep 1000'\n", "sleep0")
	s.do("\x03", "prompt>")
	s.do("echo status $?\n", "status 130")
}
