package system

import (
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// declared is a script's options: each a name, and one colon if it needs a value or two if it may have one.
type declared struct {
	*gnu.Program
	short  string
	long   []string
	script string
	quiet  bool
	args   []string // what is left to read
}

// Getopt is util-linux's getopt. Unlike a utility's own parser it goes on after a fault, and gives --help no meaning.
func Getopt(p *gnu.Program) {
	p.Trouble = 2
	options, args := p.Parse("+ o|options: l|longoptions: n|name: q|quiet Q|quiet-output T|test u|unquoted")
	if options.Has("T") {
		p.Exit(4)
	}
	d := &declared{Program: p, short: options.Value("o", ""), script: options.Value("n", p.Name), args: args}
	if !options.Has("o") {
		if len(args) == 0 {
			p.Usagef("missing optstring argument")
		}
		d.short, d.args = args[0], args[1:]
	}
	d.long = strings.Fields(strings.ReplaceAll(strings.Join(options.Values("l"), ","), ",", " "))
	d.quiet = options.Has("q") || strings.HasPrefix(strings.TrimPrefix(d.short, "+"), ":")
	quote := func(text string) string { return " '" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	if options.Has("u") || !strings.HasPrefix(p.Args[1], "-") { // the second is the form of the old getopt
		quote = func(text string) string { return " " + text }
	}
	found, operands := d.read()
	if options.Has("Q") {
		return
	}
	for _, o := range found {
		if p.Out.Text(" " + o.Name); o.HasValue {
			p.Out.Text(quote(o.Value))
		}
	}
	p.Out.TextLine(" --"+strings.Join(gnu.Map(operands, quote), ""), '\n')
}

func (d *declared) read() (found gnu.Options, operands []string) {
	for len(d.args) > 0 {
		arg := d.args[0]
		switch d.args = d.args[1:]; {
		case arg == "--":
			return found, append(operands, d.args...)
		case strings.HasPrefix(arg, "--"):
			found = append(found, d.readLong(arg)...)
		case len(arg) > 1 && arg[0] == '-':
			found = append(found, d.readShort(arg[1:])...)
		case strings.HasPrefix(d.short, "+"):
			return found, append([]string{arg}, d.args...)
		default:
			operands = append(operands, arg)
		}
	}
	return found, operands
}

func (d *declared) fault(format string, args ...any) gnu.Options {
	if d.Status = 1; !d.quiet {
		d.Notef("%s: %s\n", d.script, gnu.Sprintf(format, args...))
	}
	return nil
}

func (d *declared) readShort(letters string) (found gnu.Options) {
	for ; letters != ""; letters = letters[1:] {
		letter, value := letters[:1], letters[1:]
		_, colons, known := strings.Cut(strings.TrimLeft(d.short, "+-"), letter)
		switch {
		case !known || letter == ":":
			d.fault("invalid option -- '%s'", letter)
			continue
		case !strings.HasPrefix(colons, ":"):
			found = append(found, gnu.Option{Name: "-" + letter})
			continue
		case value != "" || strings.HasPrefix(colons, "::"):
		case len(d.args) == 0:
			d.fault("option requires an argument -- '%s'", letter)
			continue
		default:
			value, d.args = d.args[0], d.args[1:]
		}
		return append(found, gnu.Option{Name: "-" + letter, Value: value, HasValue: true})
	}
	return found
}

func (d *declared) readLong(arg string) gnu.Options {
	typed, value, attached := strings.Cut(arg[2:], "=")
	bare := func(spec string) string { return strings.TrimRight(spec, ":") }
	matches := slices.DeleteFunc(slices.Clone(d.long), func(spec string) bool { return !strings.HasPrefix(bare(spec), typed) })
	if i := slices.Index(gnu.Map(matches, bare), typed); i >= 0 {
		matches = matches[i : i+1]
	}
	if len(matches) == 0 {
		return d.fault("unrecognized option '%s'", arg)
	}
	name := bare(matches[0])
	switch colons := len(matches[0]) - len(name); {
	case len(matches) > 1:
		return d.fault("option '%s' is ambiguous; possibilities: '--%s'", arg, strings.Join(gnu.Map(matches, bare), "' '--"))
	case colons == 0 && attached:
		return d.fault("option '--%s' doesn't allow an argument", name)
	case colons != 1 || attached:
	case len(d.args) == 0:
		return d.fault("option '--%s' requires an argument", name)
	default:
		value, d.args = d.args[0], d.args[1:]
	}
	return gnu.Options{{Name: "--" + name, Value: value, HasValue: name != matches[0]}}
}
