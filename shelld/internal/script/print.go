package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Text spells a node so that it parses to the same.
func Text(node syntax.Node) string {
	var text strings.Builder
	// A builder cannot fail, and the parser makes no node that cannot be printed.
	_ = syntax.NewPrinter(syntax.SpaceRedirects(true), syntax.SingleLine(true)).Print(&text, node)
	return text.String()
}

// Function spells a function as `declare -f` does, from the () onwards.
func Function(body *syntax.Stmt) string {
	l := layout{}
	l.function(body)
	l.writeDocuments()
	return l.String()
}

// layout puts each statement of a compound command on a line of its own.
type layout struct {
	strings.Builder
	depth int
	// documents are the bodies of the here-documents that this line has opened.
	documents string
}

func (l *layout) writeDocuments() {
	l.WriteString(l.documents)
	l.documents = ""
}

func (l *layout) newline(text string) {
	l.writeDocuments()
	l.WriteString("\n" + strings.Repeat("    ", l.depth) + text)
}

func (l *layout) function(body *syntax.Stmt) {
	if _, ok := body.Cmd.(*syntax.Block); !ok {
		body = &syntax.Stmt{Cmd: &syntax.Block{Stmts: []*syntax.Stmt{body}}}
	}
	l.WriteString("() ")
	l.newline("")
	l.statement(body)
}

// list writes statements from where the line stands. Closed says that the last ends in ; too.
func (l *layout) list(statements []*syntax.Stmt, closed bool) {
	for i, statement := range statements {
		l.statement(statement)
		more := i < len(statements)-1
		if (more || closed) && !statement.Background && l.documents == "" {
			l.WriteByte(';')
		}
		if more && statement.Background && l.documents == "" {
			l.WriteByte(' ')
		} else if more {
			l.newline("")
		}
	}
}

// body writes a list one level in, and the word that ends it.
func (l *layout) body(statements []*syntax.Stmt, closed bool, end string) {
	if l.depth++; len(statements) == 0 {
		l.WriteByte('\n')
	} else {
		l.newline("")
	}
	l.list(statements, closed)
	l.depth--
	l.newline(end)
}

// then writes a word that follows a connector, after any here-documents.
func (l *layout) then(word string) {
	if l.documents != "" {
		l.writeDocuments()
		l.WriteByte(' ')
	}
	l.WriteString(" " + word)
}

func (l *layout) statement(statement *syntax.Stmt) {
	if statement.Negated {
		l.WriteString("! ")
	}
	l.command(statement.Cmd)
	for i, r := range statement.Redirs {
		if i > 0 || statement.Cmd != nil {
			l.WriteByte(' ')
		}
		l.redirection(r)
	}
	if statement.Background {
		l.WriteString(" &")
	}
}

func (l *layout) redirection(r *syntax.Redirect) {
	word, gap := Text(r.Word), " "
	if r.N != nil {
		l.WriteString(r.N.Value)
	} else if r.Op == syntax.DplOut && strings.Trim(word, "0123456789") == "" {
		l.WriteString("1")
	}
	switch r.Op {
	case syntax.DplIn, syntax.DplOut:
		gap = ""
	case syntax.Hdoc, syntax.DashHdoc:
		gap, l.documents = "", cmp.Or(l.documents, "\n")+documentText(r.Hdoc)+unquote.Replace(word)+"\n"
	}
	l.WriteString(r.Op.String() + gap + word)
}

var unquote = strings.NewReplacer(`'`, "", `"`, "", `\`, "")

func documentText(body *syntax.Word) string {
	var text strings.Builder
	for i := 0; body != nil && i < len(body.Parts); i++ {
		if literal, ok := body.Parts[i].(*syntax.Lit); ok {
			text.WriteString(literal.Value)
		} else {
			text.WriteString(Text(body.Parts[i]))
		}
	}
	return text.String()
}

func (l *layout) command(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		l.WriteString(strings.Join(slices.Concat(texts(c.Assigns), texts(c.Args)), " "))
	case *syntax.BinaryCmd:
		l.statement(c.X)
		l.WriteString(" " + c.Op.String())
		l.then("")
		l.statement(c.Y)
	case *syntax.Block:
		l.WriteString("{ ")
		l.body(c.Stmts, false, "}")
	case *syntax.Subshell:
		l.WriteString("( ")
		l.list(c.Stmts, false)
		l.then(")")
	case *syntax.IfClause:
		l.conditional(c)
	case *syntax.WhileClause:
		l.WriteString(map[bool]string{false: "while ", true: "until "}[c.Until])
		l.list(c.Cond, true)
		l.then("do")
		l.body(c.Do, true, "done")
	case *syntax.ForClause:
		l.WriteString(map[bool]string{false: "for ", true: "select "}[c.Select])
		if header, ok := c.Loop.(*syntax.WordIter); ok {
			l.WriteString(Loop(header) + ";")
		} else {
			header := Text(&syntax.ForClause{Loop: c.Loop})
			l.WriteString(strings.TrimPrefix(header[:strings.LastIndex(header, "))")+2], "for "))
		}
		l.newline("do")
		l.body(c.Do, true, "done")
	case *syntax.CaseClause:
		l.WriteString("case " + Text(c.Word) + " in ")
		l.depth++
		for _, item := range c.Items {
			l.newline(strings.Join(texts(item.Patterns), " | ") + ")")
			l.body(item.Stmts, false, item.Op.String())
		}
		l.depth--
		l.newline("esac")
	case *syntax.FuncDecl:
		if c.Name != nil {
			l.WriteString("function " + c.Name.Value + " ")
		}
		l.function(c.Body)
	case *syntax.TimeClause:
		if l.WriteString(map[bool]string{false: "time ", true: "time -p "}[c.PosixFormat]); c.Stmt != nil {
			l.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		if l.WriteString("coproc "); c.Name != nil {
			l.WriteString(Text(c.Name) + " ")
		}
		l.statement(c.Stmt)
	default:
		l.WriteString(Text(c))
	}
}

func (l *layout) conditional(c *syntax.IfClause) {
	l.WriteString("if ")
	l.list(c.Cond, true)
	l.then("then")
	if c.Else == nil {
		l.body(c.Then, true, "fi")
		return
	}
	if l.body(c.Then, true, "else"); len(c.Else.Cond) > 0 {
		l.body([]*syntax.Stmt{{Cmd: c.Else}}, true, "fi")
	} else {
		l.body(c.Else.Then, true, "fi")
	}
}

// Loop spells what follows `for`.
func Loop(header *syntax.WordIter) string {
	if !header.InPos.IsValid() {
		return header.Name.Value + ` in "$@"`
	}
	return header.Name.Value + " in " + strings.Join(texts(header.Items), " ")
}

func texts[N syntax.Node](nodes []N) []string {
	list := make([]string, len(nodes))
	for i, node := range nodes {
		list[i] = Text(node)
	}
	return list
}
