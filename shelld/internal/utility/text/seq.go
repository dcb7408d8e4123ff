package text

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// Yes is yes.
func Yes(p *gnu.Program) {
	_, words := p.Parse("")
	line := "y\n"
	if len(words) > 0 {
		line = strings.Join(words, " ") + "\n"
	}
	for block := []byte(strings.Repeat(line, 1+(32<<10)/len(line))); ; p.CheckAlive() {
		p.Out.Bytes(block)
	}
}

// Seq is seq. It counts in exact fractions, so a step of 0.1 reaches its end.
func Seq(p *gnu.Program) {
	args := slices.Clone(p.Args[1:])
	for i, arg := range args { // a negative number is no option
		if strings.HasPrefix(arg, "-") && gnu.NumberPrefix(arg) != "" {
			if i == 0 || !slices.Contains([]string{"-s", "-f", "--"}, args[i-1]) && gnu.NumberPrefix(args[i-1]) == "" {
				args = slices.Insert(args, i, "--")
			}
			break
		}
	}
	options, operands := p.ParseArgs("+ f|format: s|separator: w|equal-width", args)
	p.Need(operands, 1, 3)
	texts := [3]string{"1", "1", operands[len(operands)-1]}
	copy(texts[:], operands[:len(operands)-1])
	if texts[2] == "inf" {
		texts[2] = strconv.Itoa(math.MaxInt64 / 2)
	}
	var numbers [3]*big.Rat
	for i, text := range texts {
		var ok bool
		if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) {
			numbers[i], ok = new(big.Rat).SetString(text)
		}
		if !ok {
			p.Usagef("invalid floating point argument: %s", p.Cite(text))
		}
	}
	next, step, last := numbers[0], numbers[1], numbers[2]
	if step.Sign() == 0 {
		p.Usagef("invalid Zero increment value: %s", p.Cite(texts[1]))
	}
	separator, places := options.Value("s", "\n"), max(decimalPlaces(texts[0]), decimalPlaces(texts[1]))
	if next.Cmp(last) == step.Sign() {
		return
	}
	if !options.Has("f", "w") && places == 0 && !slices.ContainsFunc(numbers[:], func(n *big.Rat) bool { return !n.IsInt() || n.Num().BitLen() > 62 }) {
		n, by, end := next.Num().Int64(), step.Num().Int64(), last.Num().Int64()
		for p.Out.Number(n, 0); by > 0 && n+by <= end || by < 0 && n+by >= end; p.Out.Number(n, 0) {
			p.Out.Text(separator)
			n += by
		}
	} else {
		spell := numberFormat(p, options, places, texts, numbers)
		for p.Out.Text(spell(next)); next.Add(next, step).Cmp(last) != step.Sign(); {
			p.Out.Text(separator + spell(next))
		}
	}
	p.Out.Byte('\n')
}

func decimalPlaces(text string) int {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.Atoi(exponent)
	return max(0, len(fraction)-shift)
}

func numberFormat(p *gnu.Program, options gnu.Options, places int, texts [3]string, numbers [3]*big.Rat) func(*big.Rat) string {
	if options.Has("f") && options.Has("w") {
		p.Usagef("format string may not be specified when printing equal width strings")
	}
	if options.Has("f") {
		return floatFormat(p, options.Value("f", ""))
	}
	width := 0
	for i := 0; i <= 2 && options.Has("w"); i += 2 {
		zeros := len(texts[i]) - len(strings.TrimLeft(texts[i], "0"))
		if zeros > 0 && (zeros == len(texts[i]) || texts[i][zeros] == '.') {
			zeros--
		}
		width = max(width, zeros+len(numbers[i].FloatString(places)))
	}
	return func(n *big.Rat) string {
		text := n.FloatString(places)
		digits := strings.TrimPrefix(text, "-")
		return text[:len(text)-len(digits)] + strings.Repeat("0", max(0, width-len(text))) + digits
	}
}

func floatFormat(p *gnu.Program, format string) func(*big.Rat) string {
	before, after, found := strings.Cut(strings.ReplaceAll(format, "%%", "\x00"), "%")
	d, after := p.CutDirective(after, nil)
	switch {
	case !found:
		p.Fatalf("format %s has no %% directive", p.Cite(format))
	case after == "":
		p.Fatalf("format %s ends in %%", p.Cite(format))
	case strings.IndexAny(after, "efgEFG") != 0:
		p.Fatalf("format %s has unknown %%%c directive", p.Cite(format), after[0])
	case strings.Contains(after, "%"):
		p.Fatalf("format %s has too many %% directives", p.Cite(format))
	}
	return func(n *big.Rat) string {
		x, _ := n.Float64()
		return strings.ReplaceAll(before+d.Number(after[0], x)+after[1:], "\x00", "%")
	}
}
