package shell

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"boxwood/shelld/internal/process"
)

// otherProcesses leaves out the shells that this command runs in, whose
// arguments hold whatever it looks for.
func (s *shell) otherProcesses() []*process.Process {
	own := map[int]bool{}
	for p := s.proc; p != nil; p = s.call.Processes.Find(p.ParentPID) {
		own[p.PID] = true
	}
	return slices.DeleteFunc(s.call.Processes.List(), func(p *process.Process) bool { return own[p.PID] || !p.HasOwnTitle() })
}

func (s *shell) userName() string { return cmp.Or(s.get("USER"), "agent") }

// psColumns gives each column's heading, and its width, which is negative on the left.
var psColumns = map[string]struct {
	heading string
	width   int
}{
	"pid": {"PID", 7}, "ppid": {"PPID", 7}, "pgid": {"PGID", 7}, "user": {"USER", -8}, "uid": {"UID", 5},
	"comm": {"COMMAND", -15}, "args": {"COMMAND", -27}, "command": {"COMMAND", -27}, "cmd": {"CMD", -27},
	"etime": {"ELAPSED", 11}, "etimes": {"ELAPSED", 7}, "stime": {"STIME", 5}, "start_time": {"START", 5},
	"stat": {"STAT", -4}, "state": {"S", 1}, "tty": {"TTY", -8}, "time": {"TIME", 8}, "c": {"C", 2},
	"%cpu": {"%CPU", 4}, "pcpu": {"%CPU", 4}, "%mem": {"%MEM", 4}, "pmem": {"%MEM", 4}, "vsz": {"VSZ", 6}, "rss": {"RSS", 5},
}

// psValue gives - for what the shell cannot know: a goroutine has no time or memory to itself.
func (s *shell) psValue(p *process.Process, column string) string {
	switch age := int(time.Since(p.Started).Seconds()); column {
	case "pid":
		return strconv.Itoa(p.PID)
	case "ppid":
		return strconv.Itoa(p.ParentPID)
	case "pgid":
		return strconv.Itoa(p.Leader())
	case "user":
		return s.userName()
	case "uid":
		return strconv.Itoa(os.Geteuid())
	case "comm":
		return path.Base(p.Title()[0])
	case "args", "command", "cmd":
		return strings.ReplaceAll(strings.Join(p.Title(), " "), "\n", " ")
	case "etimes":
		return strconv.Itoa(age)
	case "etime":
		return strings.TrimPrefix(fmt.Sprintf("%02d:%02d:%02d", age/3600, age/60%60, age%60), "00:")
	case "stime", "start_time":
		return p.Started.In(s.zone()).Format("15:04")
	case "tty":
		return "?"
	}
	return "-"
}

// psRequest is what ps was asked for. A column is NAME or NAME=HEADING.
type psRequest struct {
	columns, numbers []string
	headless         bool
}

// parsePS takes letters with or without a dash, as in `ps aux` and `ps -eo pid`.
func parsePS(args []string) (r psRequest, unsupported string) {
	layout := "pid,tty,time,comm=CMD"
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		option, value, _ := strings.Cut(word, "=")
		if !strings.HasPrefix(word, "--") {
			rest := strings.TrimLeft(word, "-Aaefuwx")
			if letters := strings.TrimSuffix(word, rest); strings.Contains(letters, "u") {
				layout = "user,pid,%cpu,%mem,vsz,rss,tty,stat,start_time,time,command"
			} else if strings.Contains(letters, "f") {
				layout = "user=UID,pid,ppid,c,stime,tty,time,cmd"
			}
			if rest == "" {
				continue
			}
			option, value = rest[:1], rest[1:]
		}
		if option == "--no-headers" {
			r.headless = true
			continue
		}
		if value == "" && len(args) > 1 {
			args, value = args[1:], args[1]
		}
		switch list := strings.Fields(strings.ReplaceAll(value, ",", " ")); {
		case option == "o" && len(list) > 0:
			r.columns = append(r.columns, list...)
		case (option == "p" || option == "--pid") && len(list) > 0:
			r.numbers = append(r.numbers, list...)
		case option == "--sort" && slices.Contains([]string{"%cpu", "pcpu", "%mem", "pmem", "rss", "vsz"}, strings.TrimLeft(value, "+-")):
			// These are the same for every process.
		default:
			return r, word
		}
	}
	if r.columns == nil {
		r.columns = strings.Split(layout, ",")
	}
	return r, ""
}

// ps lists every process, oldest first, or those after -p.
func (s *shell) ps(args []string) int {
	r, unsupported := parsePS(args[1:])
	if unsupported != "" {
		s.warn("ps: " + unsupported + ": not supported; the box's ps takes aux, -ef, -o COLUMNS and -p PID\n")
		return 1
	}
	list := s.otherProcesses()
	if r.numbers != nil {
		list = slices.DeleteFunc(s.call.Processes.List(), func(p *process.Process) bool { return !slices.Contains(r.numbers, strconv.Itoa(p.PID)) })
	}
	rows := make([]string, 1+len(list))
	for _, spec := range r.columns {
		name, heading, renamed := strings.Cut(spec, "=")
		column, known := psColumns[name]
		if !known {
			s.warn("ps: " + name + ": the box's ps has no such column\n")
			return 1
		} else if !renamed {
			heading = column.heading
		}
		rows[0] += fmt.Sprintf("%*s ", column.width, heading)
		for i, p := range list {
			rows[1+i] += fmt.Sprintf("%*s ", column.width, s.psValue(p, name))
		}
	}
	if r.headless || strings.TrimSpace(rows[0]) == "" {
		rows = rows[1:]
	}
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	return max(s.print(out.String()), status(len(list) > 0 || r.numbers == nil))
}
