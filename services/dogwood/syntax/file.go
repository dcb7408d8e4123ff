package syntax

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// Rule is a permit or a forbid, with its macros expanded.
type Rule struct {
	At     Pos // of the word permit or forbid
	Cedar  *ast.Policy
	Blocks []*Node
	Tokens []Token // what Cedar read, to find where a name or a literal was written
}

// Macros says what a file may call without defining it.
type Macros struct {
	// Library replaces the standard library.
	Library *File
	// Shorthands holds definitions that are expanded on tokens before anything is parsed. One name may
	// have several, with different numbers of parameters. Each starts a line.
	Shorthands *File
}

// Parse reads a file of rules and macros.
func Parse(file *File, macros Macros) (rules []*Rule, err error) {
	defer Catch(&err)
	definitions, sources := split(file)
	e := &expander{macros: index(definitions), shorthandAt: map[Pos]string{}, shorthands: builtins{file: macros.Shorthands}}
	if macros.Library == nil {
		e.standard.file = NewFile("standard library", standardLibrary)
	} else {
		e.addLibrary(macros.Library)
	}
	for _, source := range sources {
		rules = append(rules, e.rule(source))
	}
	return rules, nil
}

// addLibrary adds the definitions that the file itself does not replace.
func (e *expander) addLibrary(library *File) {
	definitions, rules := split(library)
	if len(rules) > 0 {
		Fail(rules[0].at, "a macro library holds only definitions")
	}
	for name, m := range index(definitions) {
		if e.macros[name] == nil {
			e.macros[name] = m
		}
	}
}

// builtins is definitions that come with the program. A policy calls few of them, and every start of a
// box loads it, so each is read only when it is called.
type builtins struct {
	file *File // may be nil
	read map[string][]*macro
}

func (b *builtins) named(name string) []*macro {
	forms, known := b.read[name]
	if known || b.file == nil {
		return forms
	}
	for text := range strings.SplitSeq(b.file.Text, "\ndef ") {
		if _, rest, _ := strings.Cut(text, " "); strings.HasPrefix(rest, name+"(") {
			c := &Cursor{Tokens: Scan(&File{Name: b.file.Name, Text: text})}
			forms = append(forms, c.definition())
		}
	}
	if b.read == nil {
		b.read = map[string][]*macro{}
	}
	b.read[name] = forms
	return forms
}

func index(definitions []*macro) map[string]*macro {
	macros := map[string]*macro{}
	for _, m := range definitions {
		if other := macros[m.name.Text]; other != nil {
			Fail(m.name.At, "the macro %s is already defined on line %d", m.name, other.name.At.Line())
		}
		m.check()
		macros[m.name.Text] = m
	}
	return macros
}

// ruleSource is a rule as written.
type ruleSource struct {
	at      Pos
	head    []Token // annotations, effect and scope
	clauses []clause
}

type clause struct {
	keyword    Token
	expression []Token
	end        Token
}

func split(file *File) (definitions []*macro, rules []ruleSource) {
	c := &Cursor{Tokens: Scan(file)}
	checkBrackets(c.Tokens)
	for c.Peek(0).Kind != TokenEnd {
		if c.Take("def") {
			definitions = append(definitions, c.definition())
		} else {
			rules = append(rules, c.rule())
		}
	}
	return definitions, rules
}

func (c *Cursor) rule() ruleSource {
	start := c.Index
	for c.Take("@") {
		c.RequireName()
		if c.Peek(0).Text == "(" {
			c.group("(")
		}
	}
	effect := c.Next()
	if effect.Text != "permit" && effect.Text != "forbid" {
		Fail(effect.At, "expected `permit`, `forbid` or `def`, found %s", effect)
	}
	for _, token := range c.group("(") {
		if token.Kind == TokenParam || token.Kind == TokenFresh {
			Fail(token.At, "%s can be used only in a macro's body", token)
		}
	}
	rule := ruleSource{at: effect.At, head: c.Tokens[start:c.Index]}
	for !c.Take(";") {
		keyword := c.Next()
		if keyword.Text != "when" && keyword.Text != "unless" {
			Fail(keyword.At, "expected `when`, `unless` or the `;` that ends the rule of line %d, found %s", effect.At.Line(), keyword)
		}
		start = c.Index
		var expression []Token
		if c.Take("temporal") {
			c.group("{")
			expression = c.Tokens[start:c.Index]
		} else {
			c.Take("guardrails")
			expression = inside(c.group("{"))
		}
		rule.clauses = append(rule.clauses, clause{keyword, expression, c.Peek(-1)})
	}
	return rule
}

func (e *expander) rule(source ruleSource) *Rule {
	e.blocks = nil
	tokens := append(e.expanded[:0], source.head...)
	for _, clause := range source.clauses {
		tokens = append(tokens, clause.keyword, Token{TokenSymbol, "{", clause.keyword.At})
		e.spelledOut = e.expandShorthands(e.spelledOut[:0], clause.expression, false)
		tokens = append(e.cedar(tokens, e.spelledOut, nil), clause.end)
	}
	e.expanded = append(tokens, Token{TokenSymbol, ";", source.at})
	return &Rule{At: source.at, Cedar: parseCedar(e.expanded), Blocks: e.blocks, Tokens: slices.Clone(e.expanded)}
}
