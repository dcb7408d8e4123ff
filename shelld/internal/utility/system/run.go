// Package system holds the utilities that run other commands, tell the time, or describe the box.
package system

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
)

// ownFailure is the status of a utility that could not run the command it was given.
const ownFailure = 125

// Env is env.
func Env(p *gnu.Program) {
	p.Trouble = ownFailure
	const specification = "+ i|ignore-environment 0|null u|unset: C|chdir: S|split-string:"
	options, args := p.Parse(specification)
	if options.Has("S") {
		if strings.ContainsAny(options.Value("S", ""), `'"\$`) {
			p.Fatalf("-S splits at blanks only: quotes, escapes and variables are not supported")
		}
		more, rest := p.ParseArgs(specification, append(strings.Fields(options.Value("S", "")), args...))
		options, args = append(options, more...), rest
	}
	env := append([]string{}, p.Env...)
	if len(args) > 0 && args[0] == "-" {
		env, args = env[:0], args[1:]
	} else if options.Has("i") {
		env = env[:0]
	}
	for _, name := range options.Values("u") {
		env = gnu.Unsetenv(env, name)
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		env = gnu.Setenv(env, args[0])
	}
	switch dir := options.Value("C", ""); {
	case len(args) > 0:
		if dir != "" {
			_, err := p.Files.Chdir(dir)
			p.Must(err, "cannot change directory to %s", dir)
		}
		p.Status = p.Execute(command.Child{Args: args, Env: env, Dir: dir})
	case dir != "":
		p.Usagef("must specify command with --chdir (-C)")
	default:
		for _, pair := range env {
			p.Out.TextLine(pair, options.Separator("0"))
		}
	}
}

// Printenv is printenv.
func Printenv(p *gnu.Program) {
	p.Trouble = 2
	options, names := p.Parse("+ 0|null")
	for i := 0; len(names) == 0 && i < len(p.Env); i++ {
		p.Out.TextLine(p.Env[i], options.Separator("0"))
	}
	for _, name := range names {
		if slices.ContainsFunc(p.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") }) {
			p.Out.TextLine(p.Getenv(name), options.Separator("0"))
		} else {
			p.Status = 1
		}
	}
}

// Which is which.
func Which(p *gnu.Program) {
	p.Trouble = 2
	options, names := p.Parse("+ a s")
	if len(names) == 0 {
		p.Status = 1
	}
	for _, name := range names {
		paths := p.LookPath(name)
		if len(paths) == 0 {
			p.Status = 1
		}
		for i, path := range paths {
			if !options.Has("s") && (i == 0 || options.Has("a")) {
				p.Out.TextLine(path, '\n')
			}
		}
	}
}

// Sleep is sleep.
func Sleep(p *gnu.Program) {
	_, intervals := p.Parse("")
	p.Need(intervals, 1, -1)
	var total time.Duration
	for _, text := range intervals {
		total = min(total+p.Duration(text), 1<<62-1)
	}
	p.Sleep(total)
}

func signalNamed(p *gnu.Program, name string) int {
	n, err := strconv.Atoi(name)
	if err != nil {
		n = int(unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG")))
	}
	if n <= 0 || n > 64 {
		p.Usagef("%s: invalid signal", p.Cite(name))
	}
	return n
}

// Timeout is timeout.
func Timeout(p *gnu.Program) {
	p.Trouble = ownFailure
	options, args := p.Parse("+ k|kill-after: s|signal: preserve-status foreground")
	p.Need(args, 2, -1)
	limit, grace, signal := p.Duration(args[0]), p.Duration(options.Value("k", "0")), signalNamed(p, options.Value("s", "TERM"))
	ctx, kill := context.WithCancel(p.Context)
	defer kill()
	signals := make(chan int, 1)
	var expired atomic.Bool
	if limit > 0 {
		defer time.AfterFunc(limit, func() {
			expired.Store(true)
			if signals <- signal; signal == int(syscall.SIGKILL) {
				kill()
			}
		}).Stop()
		if grace > 0 {
			defer time.AfterFunc(limit+grace, kill).Stop()
		}
	}
	p.Status = p.Run(ctx, command.Child{Args: args[1:], Signals: signals})
	switch {
	case ctx.Err() != nil:
		p.Status = 128 + int(syscall.SIGKILL)
	case expired.Load() && !options.Has("preserve-status"):
		p.Status = 124
	}
}
