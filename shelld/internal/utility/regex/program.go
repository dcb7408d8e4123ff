package regex

import "unicode/utf8"

const maxInstructions = 4 << 20

type opcode uint8

const (
	opChar    opcode = iota // x or y
	opSet                   // set
	opAssert                // assertion x
	opBackref               // group x
	opSave                  // slot x
	opSplit                 // x, and failing that y
	opJump                  // x
	opAdvance               // fail unless the position has moved since slot x was saved
	opMatch
)

type instruction struct {
	op   opcode
	x, y int32
	set  *set
}

func (in *instruction) accepts(r rune) bool {
	if in.op == opChar {
		return r == in.x || r == in.y
	}
	return in.set.has(r)
}

// A program is a pattern as a non-deterministic automaton over characters.
type program struct {
	Options
	// Alive is called now and then during a slow search, which it may end with a panic.
	Alive    func()
	code     []instruction
	slots    int
	backrefs bool
	looks    bool // some assertion reads the previous character
}

func (g *program) add(in instruction) int {
	if len(g.code) >= maxInstructions {
		panic(errTooBig)
	}
	g.code = append(g.code, in)
	return len(g.code) - 1
}

func (g *program) here() int32 { return int32(len(g.code)) }

func (g *program) fork() int { return g.add(instruction{op: opSplit, x: g.here() + 1}) }

func (g *program) emit(n *node) {
	switch n.kind {
	case kindChar:
		in := instruction{op: opChar, x: n.char, y: n.char}
		if g.IgnoreCase {
			in.y = otherCase(n.char, g.UTF8)
		}
		g.add(in)
	case kindSet:
		g.add(instruction{op: opSet, set: n.set})
	case kindAssert:
		g.looks = g.looks || n.assertion > textEnd || g.Multiline
		g.add(instruction{op: opAssert, x: int32(n.assertion)})
	case kindBackref:
		g.backrefs = true
		g.add(instruction{op: opBackref, x: int32(n.group)})
	case kindGroup:
		g.add(instruction{op: opSave, x: int32(2 * n.group)})
		g.emit(n.parts[0])
		g.add(instruction{op: opSave, x: int32(2*n.group + 1)})
	case kindSequence:
		for _, part := range n.parts {
			g.emit(part)
		}
	case kindChoice:
		var exits []int
		for _, part := range n.parts[:len(n.parts)-1] {
			fork := g.fork()
			g.emit(part)
			exits = append(exits, g.add(instruction{op: opJump}))
			g.code[fork].y = g.here()
		}
		g.emit(n.parts[len(n.parts)-1])
		for _, exit := range exits {
			g.code[exit].x = g.here()
		}
	case kindRepeat:
		g.emitRepeat(n)
	}
}

func (g *program) emitRepeat(n *node) {
	body := n.parts[0]
	for range n.min {
		before := g.here()
		if g.emit(body); g.here() == before {
			return
		}
	}
	var exits []int
	for range n.max - n.min {
		exits = append(exits, g.fork())
		g.emit(body)
	}
	if n.max < 0 {
		loop := g.fork()
		exits = append(exits, loop)
		if body.kind <= kindSet {
			g.emit(body)
		} else { // the body may match nothing, and must not do so for ever
			slot := int32(g.slots)
			g.slots++
			g.add(instruction{op: opSave, x: slot})
			g.emit(body)
			g.add(instruction{op: opAdvance, x: slot})
		}
		g.add(instruction{op: opJump, x: int32(loop)})
	}
	for _, exit := range exits {
		g.code[exit].y = g.here()
	}
}

// A side is what assertions need to know of the character beside a position.
type side uint8

const (
	sideEdge side = iota
	sideNewline
	sideWord
	sideOther
)

func (g *program) sideOf(r rune) side {
	switch {
	case !g.looks:
		return sideOther
	case r == '\n' && g.Multiline:
		return sideNewline
	case (r < utf8.RuneSelf || g.UTF8) && isWord(r):
		return sideWord
	}
	return sideOther
}

func (g *program) before(text []byte, at int) side {
	switch {
	case at == 0:
		return sideEdge
	case !g.looks:
		return sideOther
	case !g.UTF8:
		return g.sideOf(rune(text[at-1]))
	}
	r, _ := utf8.DecodeLastRune(text[:at])
	return g.sideOf(r)
}

func (g *program) after(text []byte, at int) side {
	if at == len(text) {
		return sideEdge
	}
	r, _ := decode(text[at:], g.UTF8)
	return g.sideOf(r)
}

func (a assertion) holds(before, after side) bool {
	left, right := before == sideWord, after == sideWord
	switch a {
	case lineStart:
		return before <= sideNewline
	case lineEnd:
		return after <= sideNewline
	case textStart:
		return before == sideEdge
	case textEnd:
		return after == sideEdge
	case wordEdge:
		return left != right
	case notWordEdge:
		return left == right
	case wordStart:
		return !left && right
	case wordEnd:
		return left && !right
	case noWordBefore:
		return !left
	default:
		return !right
	}
}
