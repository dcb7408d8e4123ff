package shell

import (
	"fmt"

	"boxwood/services/call"
	"boxwood/shelld/internal/process"
)

// The limits on a runaway command. Meeting one ends the whole call.
const (
	// MaxCallDepth bounds nested functions, evals, sourced files and shells.
	MaxCallDepth = 2000
	// maxNesting bounds the statements in progress, and so a goroutine's stack.
	maxNesting = 50_000
	// maxSubscripts bounds subscripts that lead to subscripts, each of which may hold a deep expression.
	maxSubscripts = 100
	// MaxValue bounds one variable's value, one word and one command's words.
	MaxValue = 64 << 20
	// MaxWords bounds what one command's words expand to.
	MaxWords = 1 << 20
	// MaxOutput bounds what the shell writes to each of the caller's streams.
	MaxOutput = 1 << 30
	// MaxFileOutput bounds what it writes through one open file.
	MaxFileOutput = 16 << 30
	maxDescriptor = call.MaxNumber
)

var outputLimitReason = fmt.Sprintf("output is over the limit of %d GiB to the caller or %d GiB to a file", MaxOutput>>30, MaxFileOutput>>30)

var processLimitReason = fmt.Sprintf("processes are over the limit of %d", process.MaxPerGroup)

// runaway ends the call, with its jobs.
func (s *shell) runaway(format string, args ...any) {
	s.proc.Group.Kill(fmt.Sprintf(format, args...))
	s.exit(statusFault)
}

func (s *shell) checkSize(size int) {
	if size > MaxValue {
		s.runaway("a value is over the limit of %d MiB", MaxValue>>20)
	}
}

// descend counts one more level of calls, until the returned function runs.
func (s *shell) descend() func() {
	if s.callDepth >= MaxCallDepth {
		s.runaway("calls are nested over the limit of %d", MaxCallDepth)
	}
	s.callDepth++
	return func() { s.callDepth-- }
}

func (s *shell) descendSubscript() func() {
	if s.subscripts >= maxSubscripts {
		s.runaway("subscripts are nested over the limit of %d", maxSubscripts)
	}
	s.subscripts++
	return func() { s.subscripts-- }
}

func (s *shell) nest() {
	if s.nesting >= maxNesting {
		s.runaway("commands are nested over the limit of %d", maxNesting)
	}
	s.nesting++
}

func (s *shell) unnest() { s.nesting-- }

func (s *shell) checkCount(words int) {
	if words > MaxWords {
		s.runaway("words are over the limit of %d", MaxWords)
	}
}
