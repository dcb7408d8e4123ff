package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/escape"
)

// bash reads arithmetic, subscripts and ${...} only when it runs them, so it
// accepts texts that the parser refuses: $(($a $op $b)), ${size[/tmp]}, or a
// branch meant for zsh. A repair respells the construct at the error so that
// it parses and means the same.

// maxRepairBytes bounds the text that is parsed again.
const maxRepairBytes = 32 << 20

// BadSubstitution is the parameter that stands for a malformed ${...}. The
// word after its ? is the original.
const BadSubstitution = "__bad_substitution__"

// repair returns the first respelling that gets the parser further, or "".
func repair(text string, err *Error, final bool) string {
	for _, respell := range []func(string, *Error) string{closeDocument, quoteStart, quoteArithmetic, quoteSubscript, deferSubstitution} {
		repaired := respell(text, err)
		if repaired == "" {
			continue
		}
		if _, later := parse(repaired); later == nil || later.Incomplete && !final || later.offset > err.offset+len(repaired)-len(text) {
			return repaired
		}
	}
	return ""
}

const unclosedDocument = "unclosed here-document "

func closeDocument(text string, err *Error) string {
	quoted, ok := strings.CutPrefix(err.Text, unclosedDocument)
	delimiter, problem := strconv.Unquote(quoted)
	if !ok || problem != nil {
		return ""
	}
	// Within $(...), bash also ends the document at `EOF)`.
	if at := strings.Index(text[err.offset:], "\n"+delimiter+")"); at >= 0 && strings.Contains(text[:err.offset], "$(") {
		at += err.offset + 1 + len(delimiter)
		return text[:at] + "\n" + text[at:]
	}
	return strings.TrimSuffix(text, "\n") + "\n" + delimiter + "\n"
}

// quoteStart makes plain words of `export a-b=1` and of the = in `list=(a = b)`.
func quoteStart(text string, err *Error) string {
	switch {
	case err.Text == "invalid var name":
		return text[:err.offset] + `""` + text[err.offset:]
	case err.Text == "array element values must be words" && strings.HasPrefix(text[err.offset:], "="):
		return text[:err.offset] + `\` + text[err.offset:]
	}
	return ""
}

// enclosing finds the innermost opener whose group holds the error, and the
// bracket that closes the opener's last character.
func enclosing(text string, err *Error, opener string, closer byte) (start, end int, ok bool) {
	const reach = 4096
	from := max(0, err.offset-reach)
	for before := min(len(text), err.offset+len(opener)+1); ; before = start + len(opener) - 1 {
		if start = from + strings.LastIndex(text[from:before], opener); start < from {
			return 0, 0, false
		}
		for opener == "((" && start > from && text[start-1] == '(' {
			start--
		}
		depth := 0
		for end = start + len(opener) - 1; end < min(len(text), err.offset+reach); end++ {
			if text[end] == opener[len(opener)-1] {
				depth++
			} else if text[end] == closer {
				if depth--; depth == 0 {
					break
				}
			}
		}
		if depth == 0 && (end >= err.offset || opener == "((" && !strings.HasPrefix(text[end:], "))")) {
			return start + len(opener), end, true
		}
	}
}

func quoteArithmetic(text string, err *Error) string {
	start, end, ok := enclosing(text, err, "((", ')')
	if !ok {
		return ""
	}
	if !strings.HasPrefix(text[end:], "))") {
		return text[:start-1] + " " + text[start-1:]
	}
	if strings.HasPrefix(text[start:], `"`) && strings.Count(text[start:end], `"`) == 2 && text[end-1] == '"' {
		return ""
	}
	return text[:start] + `"` + strings.ReplaceAll(text[start:end], ";", `";"`) + `"` + text[end:]
}

func quoteSubscript(text string, err *Error) string {
	start, end, ok := enclosing(text, err, "[", ']')
	if !ok || start == end || start < 2 || strings.HasPrefix(text[end:], "]+=") && strings.Contains(err.Text, "[x]") ||
		strings.ContainsAny(text[start:end], "\"'\\\n") {
		return ""
	}
	if syntax.ValidName("_"+text[start-2:start-1]) || strings.HasPrefix(text[end:], "]=") {
		return text[:start] + `"` + text[start:end] + `"` + text[end:]
	}
	// In list=([0-9]*.sql) the bracket starts a pattern.
	if before := strings.TrimRight(text[:start], "["); strings.Contains(err.Text, "[x]") || strings.HasSuffix(before, "=(") {
		return before + `""` + text[len(before):]
	}
	return ""
}

func deferSubstitution(text string, err *Error) string {
	start, end, ok := enclosing(text, err, "${", '}')
	if !ok || strings.HasPrefix(text[start:], BadSubstitution) {
		return ""
	}
	return text[:start] + BadSubstitution + "?" + escape.Single(text[start-2:end+1]) + text[end:]
}

var backquoteEscapes = strings.NewReplacer("\\`", "`", `\\`, `\`, `\$`, "$")

// reparseBackquotes reads nested backquotes as bash does, from the unescaped
// text. The parser ends a word at an inner one.
func reparseBackquotes(text string, statement *syntax.Stmt) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		c, ok := node.(*syntax.CmdSubst)
		if !ok || !c.Backquotes {
			return true
		}
		if inner := text[c.Left.Offset()+1 : c.Right.Offset()]; strings.Contains(inner, "\\`") && !strings.Contains(inner, `\"`) {
			if statements, err := parse(backquoteEscapes.Replace(inner)); err == nil {
				c.Stmts = statements
			}
		}
		return false
	})
}
