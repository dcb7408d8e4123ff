package gnu

import (
	"slices"
	"strings"
)

// An Option is one use of an option, under its first name in the specification.
type Option struct {
	Name, Value string
	HasValue    bool
}

// Options are the options of a command line, in order.
type Options []Option

// Last returns which of the named options came last, or "".
func (options Options) Last(names ...string) string {
	for _, o := range slices.Backward(options) {
		if slices.Contains(names, o.Name) {
			return o.Name
		}
	}
	return ""
}

// Has reports whether any of the named options was given.
func (options Options) Has(names ...string) bool { return options.Last(names...) != "" }

// Value returns the last value given to an option, or otherwise.
func (options Options) Value(name, otherwise string) string {
	for _, o := range slices.Backward(options) {
		if o.Name == name && o.HasValue {
			return o.Value
		}
	}
	return otherwise
}

// Values returns every value given to an option.
func (options Options) Values(name string) (values []string) {
	for _, o := range options {
		if o.Name == name {
			values = append(values, o.Value)
		}
	}
	return values
}

// Separator returns what ends a line: NUL if the named option was given.
func (options Options) Separator(name string) byte {
	if options.Has(name) {
		return 0
	}
	return '\n'
}

// Parse reads the utility's arguments as getopt_long does, and answers --help and
// --version. The specification lists the options, separated by spaces. Each is its
// names joined by "|", then ":" if it needs a value or "?" if it may have one
// attached. "#" stands for a number, as in -5. A first word "+" makes the first
// operand end the options, and "-" lists each operand among them under that name.
func (p *Program) Parse(specification string) (Options, []string) {
	return p.ParseArgs(specification, p.Args[1:])
}

// ParseArgs is Parse for arguments that the utility has rewritten.
func (p *Program) ParseArgs(specification string, args []string) (options Options, operands []string) {
	specs := strings.Fields(specification)
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--" && strings.HasPrefix(specification, "- "):
			for _, operand := range args {
				options = append(options, Option{"-", operand, true})
			}
			return options, nil
		case arg == "--":
			return options, append(operands, args...)
		case strings.HasPrefix(arg, "--"):
			options = append(options, p.long(specs, arg, &args))
		case len(arg) > 1 && arg[0] == '-':
			for letters := arg[1:]; letters != ""; {
				options = append(options, p.short(specs, &letters, &args))
			}
		case strings.HasPrefix(specification, "+"):
			return options, append([]string{arg}, args...)
		case strings.HasPrefix(specification, "- "):
			options = append(options, Option{"-", arg, true})
		default:
			operands = append(operands, arg)
		}
	}
	return options, operands
}

func namesOf(spec string) []string { return strings.Split(strings.TrimRight(spec, ":?"), "|") }

func (p *Program) short(specs []string, letters *string, args *[]string) Option {
	if rest := strings.TrimLeft(*letters, "0123456789"); rest != *letters && slices.Contains(specs, "#") {
		number := strings.TrimSuffix(*letters, rest)
		*letters = rest
		return Option{"#", number, true}
	}
	letter := (*letters)[:1]
	*letters = (*letters)[1:]
	i := slices.IndexFunc(specs, func(spec string) bool {
		return strings.Contains(spec, letter) && slices.Contains(namesOf(spec), letter)
	})
	if i < 0 || strings.Contains("+-#", letter) {
		p.Usagef("invalid option -- '%s'", letter)
	}
	o := Option{Name: namesOf(specs[i])[0]}
	switch needs := specs[i][len(specs[i])-1]; {
	case (needs == ':' || needs == '?') && *letters != "":
		o.Value, o.HasValue, *letters = *letters, true, ""
	case needs == ':' && len(*args) == 0:
		p.Usagef("option requires an argument -- '%s'", letter)
	case needs == ':':
		o.Value, o.HasValue, *args = (*args)[0], true, (*args)[1:]
	}
	return o
}

func (p *Program) long(specs []string, arg string, args *[]string) Option {
	typed, value, attached := strings.Cut(arg[2:], "=")
	var found, full []string
search:
	for _, spec := range specs {
		for _, name := range namesOf(spec) {
			if len(name) > 1 && name == typed {
				found, full = []string{spec}, []string{name}
				break search
			}
			if len(name) > 1 && strings.HasPrefix(name, typed) && !slices.Contains(found, spec) {
				found, full = append(found, spec), append(full, name)
			}
		}
	}
	if len(found) == 0 || full[0] != typed {
		p.Describe(arg, specs)
	}
	if len(found) == 0 {
		p.Usagef("unrecognized option '%s'", arg)
	}
	if len(found) > 1 {
		p.Usagef("option '%s' is ambiguous; possibilities: '--%s'", arg, strings.Join(full, "' '--"))
	}
	o := Option{namesOf(found[0])[0], value, attached}
	switch needs := found[0][len(found[0])-1]; {
	case attached && needs != ':' && needs != '?':
		p.Usagef("option '--%s' doesn't allow an argument", full[0])
	case attached || needs != ':':
	case len(*args) == 0:
		p.Usagef("option '--%s' requires an argument", full[0])
	default:
		o.Value, o.HasValue, *args = (*args)[0], true, (*args)[1:]
	}
	return o
}

// Describe ends the utility with its help or its version, if arg asks for either.
func (p *Program) Describe(arg string, specs []string) {
	switch arg {
	case "--version":
		p.Out.Printf("%s (Boxwood, in the manner of GNU %[1]s)\n", p.Name)
	case "--help":
		p.Out.Printf("Usage: %s [OPTION]... [OPERAND]...\nBoxwood's %[1]s takes these options, with their usual meanings:\n", p.Name)
		for _, spec := range specs {
			if spec != "+" && spec != "-" {
				p.Out.Printf("  %s\n", spell(spec))
			}
		}
	default:
		return
	}
	p.Exit(0)
}

func spell(spec string) string {
	if spec == "#" {
		return "-NUMBER"
	}
	names := namesOf(spec)
	for i, name := range names {
		names[i] = "--"[:min(2, len(name))] + name
	}
	return strings.Join(names, ", ") + map[byte]string{':': " VALUE", '?': "[=VALUE]"}[spec[len(spec)-1]]
}

// Choose returns the choice of which an option's value is the whole or the only prefix.
func (p *Program) Choose(option, value string, choices ...string) string {
	if slices.Contains(choices, value) {
		return value
	}
	var found []string
	valid := ""
	for _, choice := range choices {
		if strings.HasPrefix(choice, value) {
			found = append(found, choice)
		}
		valid += "\n  - " + p.Cite(choice)
	}
	if len(found) != 1 {
		p.Usagef("invalid argument %s for %s\nValid arguments are:%s", p.Cite(value), p.Cite(option), valid)
	}
	return found[0]
}

// Need ends the utility unless it has between low and high operands; a negative
// high is no bound.
func (p *Program) Need(operands []string, low, high int) {
	switch {
	case len(operands) < low && len(operands) == 0:
		p.Usagef("missing operand")
	case len(operands) < low:
		p.Usagef("missing operand after %s", p.Cite(operands[len(operands)-1]))
	case high >= 0 && len(operands) > high:
		p.Usagef("extra operand %s", p.Cite(operands[high]))
	}
}

// Colors reads --color: whether output is to be coloured.
func (p *Program) Colors(options Options) bool {
	when := "never"
	if options.Has("color") {
		when = "auto"
	}
	switch p.Choose("--color", options.Value("color", when), "always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty") {
	case "always", "yes", "force":
		return true
	case "auto", "tty", "if-tty":
		return p.Stdout.IsTerminal() && p.Getenv("TERM") != "dumb"
	}
	return false
}
