package shell

import (
	"slices"
	"strconv"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/stream"
)

// keptJobs bounds the ended jobs whose status is kept for wait.
const keptJobs = 8192

type job struct {
	// id is 0 for a job that has left the list, and can still be waited for.
	id        int
	proc      *process.Process
	statement *syntax.Stmt
	// foreign marks a job of the parent shell.
	foreign bool
}

func (j *job) ended() bool {
	_, ended := j.proc.Status()
	return ended
}

// launch runs a detached subshell as a job. One with no statement has no number.
func (s *shell) launch(child *shell, list []*syntax.Stmt, statement *syntax.Stmt) {
	if s.jobEnded == nil {
		s.jobEnded = make(chan struct{}, 1)
	}
	j := &job{proc: child.proc, statement: statement}
	if statement != nil {
		j.id = 1
		if previous := s.listedJob(0); previous != nil {
			j.id = previous.id + 1
		}
	}
	if len(s.jobs) >= 2*keptJobs && len(s.jobs)%keptJobs == 0 {
		old := len(s.jobs) - keptJobs
		s.jobs = append(slices.DeleteFunc(s.jobs[:old:old], (*job).ended), s.jobs[old:]...)
	}
	s.jobs, s.lastJobPID = append(s.jobs, j), child.proc.PID
	ended := s.jobEnded
	child.loops = 0
	go func() {
		child.finish(list)
		select {
		case ended <- struct{}{}:
		default:
		}
	}()
}

// listedJob returns the current job, or the one so many before it.
func (s *shell) listedJob(back int) *job {
	for _, j := range slices.Backward(s.jobs) {
		if j.id != 0 {
			if back--; back < 0 {
				return j
			}
		}
	}
	return nil
}

func (s *shell) background(statement *syntax.Stmt) {
	plain := *statement
	plain.Background = false
	child := s.fork(detached)
	if s.options[monitor] && s.subshells == 0 {
		child.proc.Lead()
	} else {
		child.proc.Handle(syscall.SIGINT, process.Ignore)
		child.proc.Handle(syscall.SIGQUIT, process.Ignore)
	}
	if s.fds[0] == s.input {
		child.fds.Set(0, stream.Text(""))
	}
	s.launch(child, []*syntax.Stmt{&plain}, &plain)
	s.status = 0
}

func (s *shell) coprocess(c *syntax.CoprocClause) {
	name := "COPROC"
	if c.Name != nil {
		name = s.expandString(c.Name)
	}
	child := s.fork(detached)
	itsInput, toIt := stream.Pipe()
	fromIt, itsOutput := stream.Pipe()
	child.fds.Set(0, itsInput)
	child.fds.Set(1, itsOutput)
	s.launch(child, []*syntax.Stmt{c.Stmt}, c.Stmt)
	s.setArray(name, []string{strconv.Itoa(s.adoptHigh(fromIt)), strconv.Itoa(s.adoptHigh(toIt))})
	s.setGlobal(name+"_PID", strconv.Itoa(child.proc.PID))
	s.status = 0
}
