package shell

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/script"
)

// loop runs the body for as long as next allows.
func (s *shell) loop(next func() bool, body []*syntax.Stmt) {
	s.loops++
	defer func() { s.loops-- }()
	result := 0
	for {
		more := next()
		if !more && !s.flow.active() {
			s.status = result
			return
		}
		s.statements(body)
		result = s.status
		if s.flow.returning {
			return
		}
		if s.flow.loops > 0 {
			if s.flow.loops--; s.flow.loops > 0 || !s.flow.resumes {
				return
			}
		}
	}
}

func (s *shell) forLoop(c *syntax.ForClause) {
	switch header := c.Loop.(type) {
	case *syntax.CStyleLoop:
		s.countingLoop(header, c.Do)
	case *syntax.WordIter:
		items := s.params
		if header.InPos.IsValid() {
			items = s.expandWords(header.Items)
		}
		if c.Select {
			s.selectLoop(header.Name.Value, items, c.Do)
			return
		}
		s.loop(func() bool {
			if len(items) == 0 {
				return false
			}
			if s.options[xtrace] {
				s.trace("for " + script.Loop(header))
			}
			item := items[0]
			items = items[1:]
			return s.assignLoopVariable(header.Name.Value, item)
		}, c.Do)
	}
}

func (s *shell) countingLoop(header *syntax.CStyleLoop, body []*syntax.Stmt) {
	healthy := true
	evaluate := func(x syntax.ArithmExpr) bool {
		text := s.arithmeticText(x)
		if strings.TrimSpace(text) == "" || !healthy {
			return healthy
		}
		var n int64
		n, healthy = s.arithmeticCommand(text)
		return n != 0
	}
	step := header.Init
	s.loop(func() bool {
		evaluate(step)
		step = header.Post
		return evaluate(header.Cond) && healthy
	}, body)
	if !healthy {
		s.status = 1
	}
}

func (s *shell) selectLoop(name string, items []string, body []*syntax.Stmt) {
	prompt := "#? "
	if v := s.vars.Get("PS3"); v != nil {
		prompt = v.String()
	}
	showMenu, ended := true, false
	s.loop(func() bool {
		for len(items) > 0 {
			for i := 0; showMenu && i < len(items); i++ {
				s.warn(fmt.Sprintf("%d) %s\n", i+1, items[i]))
			}
			s.warn(prompt)
			if ended = s.read([]string{"read"}) != 0; ended {
				s.print("\n")
				break
			}
			reply := s.get("REPLY")
			if showMenu = reply == ""; showMenu {
				continue
			}
			choice := ""
			if n, err := strconv.Atoi(strings.TrimSpace(reply)); err == nil && n >= 1 && n <= len(items) {
				choice = items[n-1]
			}
			return s.assignLoopVariable(name, choice)
		}
		return false
	}, body)
	if ended {
		s.status = 1
	}
}
