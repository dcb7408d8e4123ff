package shell

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

const (
	version        = "5.2.15(1)-release"
	defaultIFS     = " \t\n"
	functionPrefix = "BASH_FUNC_"
	functionSuffix = "%%"
)

var (
	processor = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	system    = map[string]string{"linux": "linux-gnu", "darwin": "darwin"}[runtime.GOOS]
	machine   = processor + map[string]string{"linux": "-pc-", "darwin": "-apple-"}[runtime.GOOS] + system
	hostname  = sync.OnceValue(func() string {
		name, _ := os.Hostname()
		return name
	})
)

func (s *shell) importEnvironment(env []string) {
	for _, pair := range env {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" && name != "_" {
			s.setGlobal(name, value).Attributes = variable.Exported
		}
	}
}

// initializeVariables sets what bash sets as it starts.
func (s *shell) initializeVariables() {
	for _, name := range s.vars.Names() {
		if function, ok := strings.CutPrefix(name, functionPrefix); ok && strings.HasSuffix(name, functionSuffix) {
			s.importFunction(strings.TrimSuffix(function, functionSuffix), s.get(name))
			s.vars.Unset(name, 0)
		}
	}
	for _, pair := range [][2]string{
		{"PATH", "/usr/local/bin:/usr/bin:/bin"}, {"PS4", "+ "}, {"HOSTNAME", hostname()}, {"SHELL", "/bin/bash"},
		{"HOSTTYPE", processor}, {"OSTYPE", system}, {"MACHTYPE", machine}, {"TERM", "dumb"},
	} {
		if s.vars.Get(pair[0]) == nil {
			s.setGlobal(pair[0], pair[1])
		}
	}
	for _, pair := range [][2]string{{"IFS", defaultIFS}, {"OPTERR", "1"}, {"BASH", systemFolder + "bash"}, {"BASH_VERSION", version}} {
		s.setGlobal(pair[0], pair[1])
	}
	for name, n := range map[string]int{"UID": os.Getuid(), "EUID": os.Geteuid(), "PPID": max(1, s.proc.ParentPID)} {
		s.setGlobal(name, strconv.Itoa(n)).Attributes = variable.Integer | variable.ReadOnly
	}
	s.setGlobal("OPTIND", "1").Attributes = variable.Integer
	s.setArray("BASH_VERSINFO", []string{"5", "2", "15", "1", "release", machine}).Attributes |= variable.ReadOnly
	s.setGlobal("SHLVL", strconv.Itoa(s.integer("SHLVL")+1)).Attributes = variable.Exported
	s.setGlobal("PWD", s.logicalDir).Attributes = variable.Exported
	s.vars.Edit("OLDPWD").Attributes = variable.Exported
}

// environment is what a program inherits.
func (s *shell) environment() []string {
	env := s.vars.Environ()
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if f := s.functions[name]; f.attributes&variable.Exported != 0 {
			env = append(env, functionPrefix+name+functionSuffix+"="+strings.Replace(script.Function(f.body), "\n", "", 1))
		}
	}
	return env
}

// dynamic computes the variables that change by themselves.
func (s *shell) dynamic(name string) *variable.Variable {
	v := &variable.Variable{Assigned: true}
	if value, ok := s.dynamicScalar(name); ok {
		v.Set(variable.First, value)
		return v
	}
	var values []string
	switch name {
	case "PIPESTATUS":
		for _, status := range s.pipeStatus {
			values = append(values, strconv.Itoa(status))
		}
	case "FUNCNAME", "BASH_SOURCE", "BASH_LINENO":
		if name == "FUNCNAME" && s.function().level == 0 {
			return nil
		}
		for _, f := range slices.Backward(s.frames) {
			field := map[string]string{"FUNCNAME": f.name, "BASH_SOURCE": cmp.Or(f.source, "environment"), "BASH_LINENO": strconv.Itoa(f.calledAt)}
			values = append(values, field[name])
		}
	case "DIRSTACK":
		values = s.directories()
	case "GROUPS":
		values = []string{strconv.Itoa(os.Getgid())}
	default:
		return nil
	}
	v.Attributes = variable.Indexed
	v.Reset(values)
	return v
}

func (s *shell) dynamicScalar(name string) (string, bool) {
	var value any
	switch name {
	case "_":
		value = s.lastArgument
	case "LINENO":
		value = s.line
	case "BASHPID":
		value = s.proc.PID
	case "BASH_SUBSHELL":
		value = s.subshells
	case "BASH_ARGV0":
		value = s.name
	case "BASH_COMMAND":
		value = ""
		if node := cmp.Or(s.trapCommand, s.current); node != nil {
			value = script.Text(node)
		}
	case "SECONDS":
		value = int(time.Since(s.started).Seconds())
	case "EPOCHSECONDS":
		value = time.Now().Unix()
	case "EPOCHREALTIME":
		now := time.Now()
		value = fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)
	case "RANDOM":
		if value = rand.IntN(1 << 15); s.random != nil {
			value = s.random.IntN(1 << 15)
		}
	case "SRANDOM":
		value = rand.Uint32()
	case "SHELLOPTS", "BASHOPTS":
		value = s.enabledOptions(name == "BASHOPTS")
	default:
		return "", false
	}
	return fmt.Sprint(value), true
}
