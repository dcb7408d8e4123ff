package script

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser reads a few texts otherwise than bash does, with no error, and would
// run a comment's next line as arguments, or a here-document's text as commands.

// probe is an error wherever a backslash continues its line, and plain text elsewhere.
const probe = " ${;}"

// settleBackslashes respells the lines that end in a backslash and that the
// parser may misjudge: a comment does not continue, and \\\ does.
func settleBackslashes(text string, budget *int) string {
	for from := 0; ; {
		doubtful := doubtfulBackslashes(text, from)
		if *budget -= len(text) * min(1, len(doubtful)); len(doubtful) == 0 || *budget < 0 {
			return text
		}
		_, err := parse(insert(text, doubtful, 0, probe))
		inert := 0
		for inert < len(doubtful) && (err == nil || err.offset >= doubtful[inert]+(inert+1)*len(probe)) {
			inert++
		}
		// The parser skips a NUL, and then no longer sees a line's end.
		text = insert(text, doubtful[:inert], 1, "\x00")
		if inert == len(doubtful) || err.offset < doubtful[inert]+inert*len(probe) {
			return text
		}
		if from = doubtful[inert] + inert; text[from-1] == '\\' {
			text = text[:from] + text[from+2:]
		} else {
			from += 2
		}
	}
}

var startsComment = regexp.MustCompile("(^|[ \t;&|()`])#")

func doubtfulBackslashes(text string, from int) (offsets []int) {
	for line := range strings.Lines(text[from:]) {
		from += len(line)
		body, ended := strings.CutSuffix(line, "\n")
		if run := len(body) - len(strings.TrimRight(body, `\`)); ended && run%2 == 1 && (run > 1 || startsComment.MatchString(body)) {
			offsets = append(offsets, from-2)
		}
	}
	return offsets
}

// insert puts a piece at each offset plus shift.
func insert(text string, offsets []int, shift int, piece string) string {
	var out strings.Builder
	done := 0
	for _, at := range offsets {
		out.WriteString(text[done : at+shift])
		out.WriteString(piece)
		done = at + shift
	}
	return out.String() + text[done:]
}

// misreadDocument finds the first here-document that the parser has given the wrong
// text. It returns a respelling, or else the error and the statements before it.
func misreadDocument(text string, statements []*syntax.Stmt) (respelled string, sound int, problem *Error) {
	if !strings.Contains(text, "<<") {
		return "", len(statements), nil
	}
	var opener syntax.Pos
	follows := func(node syntax.Node) bool { return node.Pos().Line() == opener.Line() && node.Pos().After(opener) }
	for ; sound < len(statements); sound++ {
		syntax.Walk(statements[sound], func(node syntax.Node) bool {
			if respelled != "" || problem != nil {
				return false
			}
			switch node := node.(type) {
			case *syntax.Redirect:
				if node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc {
					opener, respelled = node.OpPos, respellDocument(text, node)
				}
			case *syntax.TestClause, *syntax.LetClause:
				if end := int(node.End().Offset()); follows(node) && startsBlankLine(text[end:]) {
					respelled = text[:end] + ";" + text[end:]
				}
			case *syntax.Subshell:
				if follows(node) && node.End().Line() > opener.Line() {
					problem = &Error{Line: int(opener.Line()), Text: "a here-document cannot start inside a ( ) that opens after it; use { }"}
				}
			}
			return true
		})
		if respelled != "" || problem != nil {
			break
		}
	}
	return respelled, sound, problem
}

func respellDocument(text string, r *syntax.Redirect) string {
	// Quotes anywhere in the delimiter count, and not only at its end.
	last, plain := r.Word.Parts[len(r.Word.Parts)-1].(*syntax.Lit)
	if plain && len(r.Word.Parts) > 1 {
		return insert(text, []int{int(last.End().Offset())}, 0, "''")
	}
	if r.Hdoc == nil {
		return ""
	}
	// A delimiter after an expansion on its line is only text.
	tail, parts := "", r.Hdoc.Parts
	if literal, ok := parts[len(parts)-1].(*syntax.Lit); ok {
		tail, parts = literal.Value, parts[:len(parts)-1]
	}
	if len(parts) == 0 || strings.Contains(tail, "\n") {
		return ""
	}
	end := int(parts[len(parts)-1].End().Offset())
	rest, _, _ := strings.Cut(text[end:], "\n")
	return insert(text, []int{end + len(rest)}, 0, "${_:+}")
}

// startsBlankLine reports whether only blanks or a comment come before the next newline.
func startsBlankLine(text string) bool {
	text = strings.TrimLeft(text, " \t\r")
	return text == "" || text[0] == '\n' || text[0] == '#'
}
