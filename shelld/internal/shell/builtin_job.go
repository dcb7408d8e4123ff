package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"boxwood/shelld/internal/script"
)

func (s *shell) findJob(spec string) *job {
	name, isJobSpec := strings.CutPrefix(spec, "%")
	if isJobSpec && (name == "" || name == "%" || name == "+" || name == "-") {
		return s.listedJob(strings.Count(name, "-"))
	}
	n, err := strconv.Atoi(name)
	for _, j := range slices.Backward(s.jobs) {
		switch {
		case !isJobSpec:
			if j.proc.PID == n {
				return j
			}
		case j.id == 0:
		case err == nil:
			if j.id == n {
				return j
			}
		case name[0] == '?' && strings.Contains(script.Text(j.statement), name[1:]), strings.HasPrefix(script.Text(j.statement), name):
			return j
		}
	}
	return nil
}

// pause waits for a channel, and gives the status of a wait that a signal cut short.
func (s *shell) pause(until <-chan struct{}) (interrupted int) {
	for {
		if sig := s.proc.Caught(); sig != 0 && s.runningTrap == "" {
			return statusSignal + int(sig)
		}
		select {
		case <-until:
			return 0
		case <-s.proc.Wake():
		case <-s.ctx().Done():
			s.checkAlive()
		}
	}
}

func (s *shell) wait(args []string) (result int) {
	given, specs, ok := s.parseFlags(args, "nfp:")
	if !ok {
		return statusUsage
	}
	var jobs []*job
	missing := false
	for _, spec := range specs {
		j := s.findJob(spec)
		if missing = j == nil || j.foreign; missing {
			if strings.HasPrefix(spec, "%") {
				s.complain("wait: %s: no such job", spec)
			} else {
				s.complain("wait: pid %s is not a child of this shell", spec)
			}
		} else {
			jobs = append(jobs, j)
		}
	}
	if len(specs) == 0 {
		for _, j := range s.jobs {
			if !j.foreign && (j.id != 0 || j.statement == nil && j.proc.PID == s.lastJobPID && !given.has('n')) {
				jobs = append(jobs, j)
			}
		}
	}
	if given.has('n') {
		return s.waitForAny(jobs, given)
	}
	for _, j := range jobs {
		if interrupted := s.pause(j.proc.Done()); interrupted != 0 {
			return interrupted
		}
		result = s.reap(j, given)
	}
	if missing {
		return statusNotFound
	} else if len(specs) == 0 {
		return 0
	}
	return result
}

func (s *shell) waitForAny(jobs []*job, given flags) int {
	for len(jobs) > 0 {
		if at := slices.IndexFunc(jobs, (*job).ended); at >= 0 {
			return s.reap(jobs[at], given)
		}
		if interrupted := s.pause(s.jobEnded); interrupted != 0 {
			return interrupted
		}
	}
	return statusNotFound
}

func (s *shell) reap(j *job, given flags) int {
	j.id = 0
	if given.has('p') {
		if err := s.assignName(given['p'], strconv.Itoa(j.proc.PID)); err != nil {
			return s.complain("wait: %v", err)
		}
	}
	result, _ := j.proc.Status()
	return result
}

func (s *shell) chosenJobs(builtin string, specs []string) (jobs []*job, result int) {
	for _, spec := range specs {
		if j := s.findJob(spec); j != nil {
			jobs = append(jobs, j)
		} else {
			result = s.complain("%s: %s: no such job", builtin, spec)
		}
	}
	return jobs, result
}

func (s *shell) jobsBuiltin(args []string) int {
	given, specs, ok := s.parseFlags(args, "lprs")
	if !ok {
		return statusUsage
	}
	jobs, result := s.chosenJobs("jobs", specs)
	if len(specs) == 0 {
		jobs = s.jobs
	}
	marks := map[*job]string{s.listedJob(0): "+", s.listedJob(1): "-"}
	var out strings.Builder
	for _, j := range jobs {
		code, ended := j.proc.Status()
		if j.id == 0 || given.has('s') || ended && given.has('r') {
			continue
		}
		if given.has('p') {
			fmt.Fprintln(&out, j.proc.PID)
			continue
		}
		pid, state, text := "", "Running", script.Text(j.statement)+" &"
		if given.has('l') {
			pid = strconv.Itoa(j.proc.PID)
		}
		if ended {
			state, text = ending(code), strings.TrimSuffix(text, " &")
		}
		fmt.Fprintf(&out, "[%d]%1s %s %-24s%s\n", j.id, marks[j], pid, state, text)
		if ended {
			j.id = 0
		}
	}
	return max(result, s.print(out.String()))
}

func ending(code int) string {
	switch {
	case code == 0:
		return "Done"
	case code > statusSignal && code <= statusSignal+namedSignals:
		text := syscall.Signal(code - statusSignal).String()
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return "Exit " + strconv.Itoa(code)
}

func (s *shell) disown(args []string) int {
	given, specs, ok := s.parseFlags(args, "ahr")
	if !ok {
		return statusUsage
	}
	if len(specs) == 0 && !given.has('a') && !given.has('r') {
		specs = []string{"%+"}
	}
	jobs, result := s.chosenJobs("disown", specs)
	if len(specs) == 0 {
		jobs = s.jobs
	}
	for _, j := range jobs {
		if !given.has('h') {
			j.id = 0
		}
	}
	return result
}

func (s *shell) noJobControl(args []string) int { return s.complain("%s: no job control", args[0]) }
