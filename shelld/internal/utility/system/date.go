package system

import (
	"strings"
	"time"

	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
)

// Date is date. It does not set the clock.
func Date(p *gnu.Program) {
	options, operands := p.Parse("d|date: f|file: I|iso-8601? R|rfc-email|rfc-2822 rfc-3339: r|reference: u|utc|universal")
	p.Need(operands, 0, 1)
	if options.Has("u") {
		p.Env = gnu.Setenv(p.Env, "TZ=UTC")
	}
	format := "%a %b %e %H:%M:%S %Z %Y"
	switch options.Last("I", "R", "rfc-3339") {
	case "I":
		formats := map[string]string{"date": "%F", "hours": "%FT%H%:z", "minutes": "%FT%R%:z", "seconds": "%FT%T%:z", "ns": "%FT%T,%N%:z"}
		format = formats[p.Choose("--iso-8601", options.Value("I", "date"), "hours", "minutes", "date", "seconds", "ns")]
	case "R":
		format = "%a, %d %b %Y %T %z"
	case "rfc-3339":
		formats := map[string]string{"date": "%F", "seconds": "%F %T%:z", "ns": "%F %T.%N%:z"}
		format = formats[p.Choose("--rfc-3339", options.Value("rfc-3339", ""), "date", "seconds", "ns")]
	}
	if len(operands) == 1 {
		var ok bool
		if format, ok = strings.CutPrefix(operands[0], "+"); !ok {
			p.Fatalf("invalid date %s", p.Cite(operands[0]))
		}
	}
	show := func(t time.Time) { p.Out.TextLine(calendar.Format(t.In(calendar.Zone(p)), format), '\n') }
	switch source := options.Last("d", "f", "r"); source {
	case "d":
		show(calendar.MustParse(p, options.Value(source, "")))
	case "f":
		p.Each(options.Values(source), gnu.Wording{}, func(in *gnu.Input) {
			for line := range in.Lines('\n').All {
				p.Attempt(func() { show(calendar.MustParse(p, string(line))) })
			}
		})
	case "r":
		info, err := p.Stat(options.Value(source, ""), true)
		if err != nil {
			p.Fatalf("%s: %v", p.QuoteIfNeeded(options.Value(source, "")), err)
		}
		show(info.ModTime())
	default:
		show(time.Now())
	}
}
