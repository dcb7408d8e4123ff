package shell

import (
	"slices"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/stream"
)

// stages flattens a pipeline. `a |& b` becomes `a 2>&1 | b`.
func stages(c *syntax.BinaryCmd) []*syntax.Stmt {
	list := []*syntax.Stmt{c.Y}
	for c != nil {
		stage, op := c.X, c.Op
		if c, _ = stage.Cmd.(*syntax.BinaryCmd); c != nil {
			stage = c.Y
		}
		if op == syntax.PipeAll {
			joined := *stage
			joined.Redirs = append(slices.Clip(stage.Redirs), &syntax.Redirect{Op: syntax.DplOut, N: &syntax.Lit{Value: "2"}, Word: literalWord("1")})
			stage = &joined
		}
		list = append(list, stage)
	}
	slices.Reverse(list)
	return list
}

func (s *shell) pipeline(c *syntax.BinaryCmd) {
	list := stages(c)
	s.current = list[len(list)-1]
	statuses := make([]int, len(list))
	s.runStages(list, statuses)
	s.status, s.pipeStatus = statuses[len(list)-1], statuses
	for _, status := range statuses {
		if status != 0 && s.options[pipefail] {
			s.status = status
		}
	}
}

func (s *shell) runStages(list []*syntax.Stmt, statuses []int) {
	var running sync.WaitGroup
	defer running.Wait()
	var input *stream.File
	defer func() { input.Release() }()
	how := awaited
	if s.options[lastpipe] {
		how = alongside
	}
	for i, stage := range list {
		final := i == len(list)-1
		if final && how == alongside {
			saved := s.fds.Swap(0, input)
			input = nil
			defer s.fds.Set(0, saved)
			s.execute(stage)
			statuses[i] = s.status
			return
		}
		child := s.fork(how)
		delete(child.traps, errorTrap)
		if _, simple := stage.Cmd.(*syntax.CallExpr); simple {
			child.subshells = max(1, s.subshells)
		}
		if input != nil {
			child.fds.Set(0, input)
			input = nil
		}
		if final {
			statuses[i] = child.finish(list[i:])
			return
		}
		var output *stream.File
		input, output = stream.Pipe()
		child.fds.Set(1, output)
		running.Go(func() { statuses[i] = child.finish(list[i : i+1]) })
	}
}
