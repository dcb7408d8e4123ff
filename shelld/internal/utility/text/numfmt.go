package text

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// Numfmt is numfmt.
func Numfmt(p *gnu.Program) {
	p.Trouble = 2
	options, numbers := p.Parse("from: to: from-unit: suffix: padding: field: d|delimiter: header? grouping")
	scaler := scaler{
		Program: p, suffix: options.Value("suffix", ""), unit: float64(p.Size(options.Value("from-unit", "1"), "unit size")),
		from: p.Choose("--from", options.Value("from", "none"), "none", "auto", "si", "iec", "iec-i"),
		to:   p.Choose("--to", options.Value("to", "none"), "none", "si", "iec", "iec-i"),
	}
	padding, spans := p.Count(options.Value("padding", "0"), -1000, "padding value"), parseSpans(p, options.Value("field", "1"), true)
	delimiter, hasDelimiter := options.Value("d", " "), options.Has("d")
	convert := func(line string) {
		for i, more := 0, true; more; i++ {
			end := skipFields([]byte(line), 0, 1)
			if hasDelimiter {
				end = strings.Index(line+delimiter, delimiter)
			}
			field := line[:end]
			if slices.ContainsFunc(spans, func(s span) bool { return s.start <= i && i < s.end }) {
				width := padding
				if width == 0 && !hasDelimiter && (i > 0 || strings.HasPrefix(field, " ")) {
					width = len(field)
				}
				field = gnu.Sprintf("%*s", width, scaler.convert(strings.TrimSpace(field)))
			}
			if p.Out.Text(field); end < len(line) {
				p.Out.Text(delimiter)
			}
			more, line = end < len(line), line[min(len(line), end+len(delimiter)):]
		}
		p.Out.Byte('\n')
	}
	for _, number := range numbers {
		convert(number)
	}
	headers := 0
	if options.Has("header") {
		headers = p.Count(options.Value("header", "1"), 1, "header value")
	}
	for lines := p.Input("-", p.Stdin).Lines('\n'); len(numbers) == 0 && lines.More(); headers-- {
		if line, _ := lines.Next(); headers > 0 {
			p.Out.Line(line, '\n')
		} else {
			convert(string(line))
		}
	}
}

type scaler struct {
	*gnu.Program
	from, to, suffix string
	unit             float64
}

func (s scaler) convert(text string) string {
	digits := gnu.NumberPrefix(text)
	unit, binary := strings.CutSuffix(strings.TrimSuffix(text[len(digits):], s.suffix), "i")
	x, err := strconv.ParseFloat(digits, 64)
	power, places := slices.Index([]string{"", "K", "M", "G", "T", "P", "E"}, unit), decimalPlaces(digits)
	switch {
	case err != nil:
		s.Fatalf("invalid number: %s", s.Cite(text))
	case power < 0:
		s.Fatalf("invalid suffix in input: %s", s.Cite(text))
	case power > 0 && s.from == "none":
		s.Fatalf("rejecting suffix in input: %s (consider using --from)", s.Cite(text))
	case power > 0 && (binary || s.from[0] == 'i'):
		x, places = math.Ceil(x*math.Pow(1024, float64(power))), 0
	case power > 0:
		x, places = math.Round(x*math.Pow(1000, float64(power))), 0
	}
	if x *= s.unit; s.to == "none" {
		return strconv.FormatFloat(x, 'f', places, 64) + s.suffix
	}
	text = strings.ToUpper(gnu.HumanSize(int64(math.Ceil(math.Abs(x))), map[bool]float64{true: 1000, false: 1024}[s.to == "si"]))
	if s.to == "iec-i" && !gnu.IsDigit(text[len(text)-1]) {
		text += "i"
	}
	if x < 0 {
		text = "-" + text
	}
	return text + s.suffix
}
