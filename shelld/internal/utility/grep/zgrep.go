package grep

import (
	"bufio"
	"compress/gzip"
	"io"

	"boxwood/shelld/internal/utility/gnu"
)

// Zgrep is grep of what files hold once they are decompressed. It takes any other file as it is.
func Zgrep(p *gnu.Program) {
	p.Trouble = 2
	options, operands := p.Parse(specification)
	if option := options.Last("r", "R", "d", "D", "include", "exclude", "exclude-from", "exclude-dir"); option != "" {
		p.Fatalf("%s%s: option not supported", "--"[:min(2, len(option))], option)
	}
	patterns, names := patternsOf(p, options, operands)
	g := newGrep(p, options, compile(p, options, patterns))
	naming := options.Last("H", "h")
	for _, name := range gnu.OrStdin(names) {
		t := target{label: name, named: naming == "H" || naming == "" && len(names) > 1}
		if name == "-" {
			t.label = options.Value("label", "(standard input)")
		}
		if err := g.scanCompressed(name, t); err != nil {
			g.fail(t.label, err)
		}
	}
	g.finish()
}

func (g *grep) scanCompressed(name string, t target) error {
	in, err := g.OpenInput(name)
	if err != nil {
		return err
	}
	defer in.Close()
	source := bufio.NewReader(in)
	var content io.Reader = source
	if gnu.IsGzip(source) {
		if content, err = gzip.NewReader(source); err != nil {
			return err
		}
	}
	plain := g.Piped(name, content)
	defer plain.Close()
	g.scan(t, plain)
	return in.Err
}
