package syntax

import (
	"sync"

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
	// have several, with different numbers of parameters.
	Shorthands *File
}

// Parse reads a file of rules and macros.
func Parse(file *File, macros Macros) (rules []*Rule, err error) {
	defer Catch(&err)
	definitions, sources := split(file)
	e := &expander{
		macros:      index(definitions),
		shorthandAt: map[Pos]string{},
		library:     sync.OnceValue(macros.library),
		shorthands:  sync.OnceValue(macros.shorthands),
	}
	if macros.Library != nil {
		e.library()
	}
	for _, source := range sources {
		rules = append(rules, e.rule(source))
	}
	return rules, nil
}

func (m Macros) library() map[string]*macro {
	file := m.Library
	if file == nil {
		file = NewFile("standard library", standardLibrary)
	}
	definitions, rules := split(file)
	if len(rules) > 0 {
		Fail(rules[0].at, "a macro library holds only definitions")
	}
	return index(definitions)
}

func (m Macros) shorthands() map[string][]*macro {
	forms := map[string][]*macro{}
	if m.Shorthands != nil {
		definitions, _ := split(m.Shorthands)
		for _, definition := range definitions {
			forms[definition.name.Text] = append(forms[definition.name.Text], definition)
		}
	}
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
	rule := ruleSource{at: effect.At, head: c.Tokens[start:c.Index:c.Index]}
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
	tokens := source.head
	for _, clause := range source.clauses {
		tokens = append(tokens, clause.keyword, Token{TokenSymbol, "{", clause.keyword.At})
		tokens = append(tokens, e.cedar(e.expandShorthands(clause.expression, false), nil)...)
		tokens = append(tokens, clause.end)
	}
	tokens = append(tokens, Token{TokenSymbol, ";", source.at})
	return &Rule{At: source.at, Cedar: parseCedar(tokens), Blocks: e.blocks, Tokens: tokens}
}
