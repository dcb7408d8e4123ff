package text

import (
	"bytes"

	"boxwood/shelld/internal/utility/gnu"
)

// Uniq is uniq.
func Uniq(p *gnu.Program) {
	options, names := p.Parse("c|count d|repeated D all-repeated? group? f|skip-fields: i|ignore-case s|skip-chars: u|unique z|zero-terminated w|check-chars:")
	p.Need(names, 0, 2)
	same := uniqComparison(p, options)
	counts, ending := options.Has("c"), options.Separator("z")
	all, onlyRepeated, onlyUnique := options.Has("D", "all-repeated", "group"), options.Has("d", "D", "all-repeated"), options.Has("u")
	if all && counts {
		p.Usagef("printing all duplicated lines and repeat counts is meaningless")
	}
	gaps := p.Choose("--all-repeated", options.Value("all-repeated", "none"), "none", "prepend", "separate")
	if options.Has("group") {
		gaps = p.Choose("--group", options.Value("group", "separate"), "prepend", "append", "separate", "both")
	}
	in := p.MustOpen(gnu.OrStdin(names)[0])
	defer in.Finish()
	if len(names) == 2 && names[1] != "-" {
		file, err := p.Create(names[1])
		if err != nil {
			p.Fatalf("%s: %v", p.QuoteIfNeeded(names[1]), err)
		}
		defer p.Redirect(file)()
	}

	var first []byte
	count, printed := int64(0), false
	printFirst := func() {
		if gaps == "prepend" || gaps == "both" || gaps != "none" && printed {
			p.Out.Byte(ending)
		}
		if printed = true; counts {
			p.Out.Number(count, 7)
			p.Out.Byte(' ')
		}
		p.Out.Line(first, ending)
	}
	// A line goes out as soon as it is known to be wanted, so that a slow input streams.
	waits := counts || onlyUnique
	wanted := func() bool { return count == 1 && !onlyRepeated || count > 1 && !onlyUnique }
	for line := range in.Lines(ending).All {
		if count == 0 || !same(first, line) {
			if waits && wanted() {
				printFirst()
			}
			first, count = append(first[:0], line...), 0
		}
		if count++; !waits && (count == 1 && !onlyRepeated || count == 2 && onlyRepeated) {
			printFirst()
		}
		if all && count > 1 && !onlyUnique {
			p.Out.Line(line, ending)
		}
	}
	if waits && wanted() {
		printFirst()
	}
	if printed && (gaps == "append" || gaps == "both") {
		p.Out.Byte(ending)
	}
}

func uniqComparison(p *gnu.Program, options gnu.Options) func(a, b []byte) bool {
	fields := p.Count(options.Value("f", "0"), 0, "number of fields to skip")
	chars := p.Count(options.Value("s", "0"), 0, "number of bytes to skip")
	width := p.Count(options.Value("w", "9223372036854775807"), 0, "number of bytes to compare")
	equal := bytes.Equal
	if options.Has("i") {
		equal = func(a, b []byte) bool { return compareFolded(a, b) == 0 }
	}
	if !options.Has("f", "s", "w") {
		return equal
	}
	key := func(line []byte) []byte {
		line = line[skipFields(line, 0, fields):]
		line = line[min(chars, len(line)):]
		return line[:min(width, len(line))]
	}
	return func(a, b []byte) bool { return equal(key(a), key(b)) }
}

func skipBlanks(line []byte, at int) int {
	for at < len(line) && gnu.IsBlank(line[at]) {
		at++
	}
	return at
}

// skipFields passes over n fields, each of which is blanks and then other bytes.
func skipFields(line []byte, at, n int) int {
	for ; n > 0 && at < len(line); n-- {
		for at = skipBlanks(line, at); at < len(line) && !gnu.IsBlank(line[at]); {
			at++
		}
	}
	return at
}

func upper(b byte) byte {
	if gnu.IsLetter(b) {
		return b &^ 0x20
	}
	return b
}

func compareFolded(a, b []byte) int {
	for i := range min(len(a), len(b)) {
		if x, y := upper(a[i]), upper(b[i]); x != y {
			return int(x) - int(y)
		}
	}
	return len(a) - len(b)
}
