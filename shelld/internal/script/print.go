package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Text spells a node so that it parses to the same.
func Text(node syntax.Node) string {
	var text strings.Builder
	// A builder cannot fail, and the parser makes no node that cannot be printed.
	_ = syntax.NewPrinter(syntax.SpaceRedirects(true)).Print(&text, node)
	return text.String()
}

// Function spells a function as `declare -f` does, from the () onwards.
func Function(body *syntax.Stmt) string {
	l := layout{}
	l.WriteString("() \n")
	if _, ok := body.Cmd.(*syntax.Block); !ok {
		body = &syntax.Stmt{Cmd: &syntax.Block{Stmts: []*syntax.Stmt{body}}}
	}
	l.statement(body)
	return l.String()
}

// layout puts each statement of a compound command on a line of its own.
type layout struct {
	strings.Builder
	depth int
}

func (l *layout) newline(text string) {
	l.WriteString("\n" + strings.Repeat("    ", l.depth) + text)
}

func hasDocument(statement *syntax.Stmt) (found bool) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) {
			found = true
		}
		return !found
	})
	return found
}

// list writes a body one level in. Closed says that its last line ends in ; too.
func (l *layout) list(statements []*syntax.Stmt, closed bool) {
	l.depth++
	for i, statement := range statements {
		l.newline("")
		if hasDocument(statement) {
			l.WriteString(Text(statement))
			continue
		}
		l.statement(statement)
		if !statement.Background && (closed || i < len(statements)-1) {
			l.WriteByte(';')
		}
	}
	l.depth--
}

func (l *layout) condition(keyword string, statements []*syntax.Stmt, then string) {
	l.WriteString(keyword)
	for _, statement := range statements {
		l.WriteString(" " + Text(statement))
		if !statement.Background {
			l.WriteByte(';')
		}
	}
	l.WriteString(" " + then)
}

func (l *layout) statement(statement *syntax.Stmt) {
	if statement.Negated || statement.Background || len(statement.Redirs) > 0 && l.depth > 0 {
		l.WriteString(Text(statement))
		return
	}
	switch c := statement.Cmd.(type) {
	case *syntax.Block:
		l.WriteString("{ ")
		l.list(c.Stmts, false)
		l.newline("}")
		if len(statement.Redirs) > 0 {
			l.WriteString(" " + Text(&syntax.Stmt{Redirs: statement.Redirs}))
		}
	case *syntax.IfClause:
		l.conditional(c)
	case *syntax.WhileClause:
		keyword := "while"
		if c.Until {
			keyword = "until"
		}
		l.condition(keyword, c.Cond, "do")
		l.list(c.Do, true)
		l.newline("done")
	case *syntax.CaseClause:
		l.cases(c)
	case *syntax.ForClause:
		header, ok := c.Loop.(*syntax.WordIter)
		if !ok || c.Select {
			l.WriteString(Text(statement))
			return
		}
		l.WriteString("for " + Loop(header) + ";")
		l.newline("do")
		l.list(c.Do, true)
		l.newline("done")
	default:
		l.WriteString(Text(statement))
	}
}

func (l *layout) conditional(c *syntax.IfClause) {
	l.condition("if", c.Cond, "then")
	l.list(c.Then, true)
	if c.Else != nil {
		l.newline("else")
		if len(c.Else.Cond) > 0 {
			l.list([]*syntax.Stmt{{Cmd: c.Else}}, true)
		} else {
			l.list(c.Else.Then, true)
		}
	}
	l.newline("fi")
}

func (l *layout) cases(c *syntax.CaseClause) {
	l.WriteString("case " + Text(c.Word) + " in ")
	l.depth++
	for _, item := range c.Items {
		l.newline(joined(item.Patterns, " | ") + ")")
		if l.list(item.Stmts, false); len(item.Stmts) == 0 {
			l.WriteByte('\n')
		}
		l.newline(item.Op.String())
	}
	l.depth--
	l.newline("esac")
}

// Loop spells what follows `for`.
func Loop(header *syntax.WordIter) string {
	if !header.InPos.IsValid() {
		return header.Name.Value + ` in "$@"`
	}
	return header.Name.Value + " in " + joined(header.Items, " ")
}

func joined(words []*syntax.Word, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = Text(word)
	}
	return strings.Join(texts, separator)
}
