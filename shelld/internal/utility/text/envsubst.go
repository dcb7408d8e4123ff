package text

import (
	"bytes"
	"regexp"
	"slices"

	"boxwood/shelld/internal/utility/gnu"
)

// Envsubst is envsubst.
func Envsubst(p *gnu.Program) {
	options, operands := p.Parse("v|variables")
	p.Need(operands, len(options.Last("v")), 1)
	reference := regexp.MustCompile(`\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}`)
	nameOf := func(text []byte) string { return string(bytes.Trim(text, "${}")) }
	var only []string
	for _, format := range operands {
		for _, found := range reference.FindAll([]byte(format), -1) {
			only = append(only, nameOf(found))
		}
	}
	if options.Has("v") {
		for _, name := range only {
			p.Out.TextLine(name, '\n')
		}
		return
	}
	eachLine(p, nil, func(line []byte) {
		for at := reference.FindIndex(line); at != nil; at = reference.FindIndex(line) {
			if name := nameOf(line[at[0]:at[1]]); len(operands) == 0 || slices.Contains(only, name) {
				p.Out.Bytes(line[:at[0]])
				p.Out.Text(p.Getenv(name))
			} else {
				p.Out.Bytes(line[:at[1]])
			}
			line = line[at[1]:]
		}
		p.Out.Bytes(line)
	})
}
