package gnu

import (
	"errors"
	"slices"
	"strings"

	"boxwood/shelld/internal/command"
)

// Execute runs a command, after any output so far, and returns its status.
func (p *Program) Execute(child command.Child) int {
	p.Out.Flush()
	status := p.Run(p.Context, child)
	p.CheckAlive()
	return status
}

type capture struct {
	data []byte
	size int
}

func (c *capture) Write(data []byte) (int, error) {
	if c.size += len(data); c.size > MaxHeld {
		return 0, errors.New("too much output")
	}
	c.data = append(c.data, data...)
	return len(data), nil
}

// Capture runs a command and returns its output.
func (p *Program) Capture(child command.Child) []byte {
	var output capture
	child.Stdout = &output
	p.Execute(child)
	p.Hold(output.size, "a command's output")
	return output.data
}

// Unsetenv returns a copy of an environment without a variable.
func Unsetenv(env []string, name string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

// Setenv returns a copy of an environment with NAME=value in it.
func Setenv(env []string, pair string) []string {
	name, _, _ := strings.Cut(pair, "=")
	return append(Unsetenv(env, name), pair)
}
