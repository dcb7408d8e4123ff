package text

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// Tr is tr. Like GNU's, it works on bytes in every locale.
func Tr(p *gnu.Program) {
	options, sets := p.Parse("+ c|C|complement d|delete s|squeeze-repeats t|truncate-set1")
	deletes, squeezes := options.Has("d"), options.Has("s")
	checkSets(p, sets, deletes, squeezes)
	from := expandSet(p, sets[0], 0)
	if options.Has("c") {
		var others []byte
		for b := range 256 {
			if bytes.IndexByte(from, byte(b)) < 0 {
				others = append(others, byte(b))
			}
		}
		from = others
	}
	var mapped [256]byte
	var dropped, squeezed [256]bool
	for b := range mapped {
		mapped[b] = byte(b)
	}
	to := from
	if len(sets) == 2 {
		to = expandSet(p, sets[1], len(from))
	}
	if options.Has("t") && !deletes {
		from = from[:min(len(from), len(to))]
	}
	for i, b := range from {
		if dropped[b] = deletes; deletes {
			continue
		}
		if len(to) == 0 {
			p.Fatalf("when not truncating set1, string2 must be non-empty")
		}
		mapped[b] = to[min(i, len(to)-1)]
	}
	for _, b := range to {
		squeezed[b] = squeezes
	}
	p.Each(nil, gnu.Wording{Read: "read error"}, func(in *gnu.Input) {
		last := -1
		for block := range in.Blocks {
			kept := block[:0]
			if !deletes && !squeezes {
				for i, b := range block {
					block[i] = mapped[b]
				}
				kept, block = block, nil
			}
			for _, b := range block {
				if out := mapped[b]; !dropped[b] && (int(out) != last || !squeezed[out]) {
					kept, last = append(kept, out), int(out)
				}
			}
			p.Out.Bytes(kept)
		}
	})
}

func checkSets(p *gnu.Program, sets []string, deletes, squeezes bool) {
	switch {
	case len(sets) == 1 && deletes && squeezes:
		p.Usagef("missing operand after %s\nTwo strings must be given when both deleting and squeezing repeats.", p.Cite(sets[0]))
	case len(sets) == 1 && !deletes && !squeezes:
		p.Usagef("missing operand after %s\nTwo strings must be given when translating.", p.Cite(sets[0]))
	case len(sets) == 2 && deletes && !squeezes:
		p.Usagef("extra operand %s\nOnly one string may be given when deleting without squeezing repeats.", p.Cite(sets[1]))
	}
	p.Need(sets, 1, 2)
}

// expandSet lists the bytes of a set. [c*] fills it to length.
func expandSet(p *gnu.Program, text string, length int) (set []byte) {
	fillAt, filler := -1, byte(0)
	for text != "" {
		if name, rest, ok := strings.Cut(text, ":]"); ok && strings.HasPrefix(name, "[:") && name != "[:*" {
			class := regex.Class(name[2:])
			if class == nil {
				p.Fatalf("invalid character class %s", p.Cite(name[2:]))
			}
			for r := range rune(128) {
				if class(r) {
					set = append(set, byte(r))
				}
			}
			text = rest
			continue
		}
		if len(text) >= 5 && text[:2] == "[=" && text[3:5] == "=]" {
			set, text = append(set, text[2]), text[5:]
			continue
		}
		low, rest := cutSetByte(text)
		if b, count, after, ok := cutRepeat(rest); ok && text[0] == '[' {
			if count == 0 {
				fillAt, filler = len(set), b
			}
			p.Hold(len(set)+count, "a set")
			set, text = append(set, bytes.Repeat([]byte{b}, count)...), after
			continue
		}
		high := low
		if text = rest; len(text) > 1 && text[0] == '-' {
			if high, text = cutSetByte(text[1:]); high < low {
				p.Fatalf("range-endpoints of '%c-%c' are in reverse collating sequence order", low, high)
			}
		}
		for b := int(low); b <= int(high); b++ {
			set = append(set, byte(b))
		}
	}
	if fillAt >= 0 {
		set = slices.Insert(set, fillAt, bytes.Repeat([]byte{filler}, max(0, length-len(set)))...)
	}
	return set
}

func cutSetByte(text string) (byte, string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	if b, size := gnu.Unescape(text[1:]); size > 0 {
		return b, text[1+size:]
	}
	return text[1], text[2:]
}

// cutRepeat reads the "c*n]" of a repeat.
func cutRepeat(text string) (b byte, count int, rest string, ok bool) {
	if text == "" {
		return 0, 0, "", false
	}
	b, rest = cutSetByte(text)
	rest, starred := strings.CutPrefix(rest, "*")
	digits, rest := gnu.CutDigits(rest)
	rest, closed := strings.CutPrefix(rest, "]")
	n, _ := strconv.ParseInt(digits, 0, 32)
	return b, int(n), rest, starred && closed
}
