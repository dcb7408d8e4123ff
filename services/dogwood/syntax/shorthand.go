package syntax

import (
	"slices"
	"strings"
)

// expandShorthands appends tokens with the calls of the host's shorthands replaced. Their parameters stand
// for any run of tokens, which lets one take a field's name or hold both Cedar and a block, as no macro can.
func (e *expander) expandShorthands(out, tokens []Token, inBlock bool) []Token {
	for c := (&Cursor{Tokens: tokens}); c.Index < len(tokens); {
		token := c.Next()
		switch {
		case token.Kind != TokenName || c.Index == len(tokens):
			out = append(out, token)
		case token.Text == "temporal" && c.Peek(0).Text == "{":
			out = e.expandShorthands(append(out, token), c.group("{"), true)
		case c.Peek(0).Text == "(" && !qualified(out) && e.isShorthand(token.Text):
			out = e.expandShorthands(out, e.shorthand(token, c.arguments(true), inBlock), inBlock)
		default:
			out = append(out, token)
		}
	}
	return out
}

// isShorthand lets a macro of the same name win.
func (e *expander) isShorthand(name string) bool {
	return e.macros[name] == nil && e.shorthands.named(name) != nil
}

// qualified reports whether the next name continues a path.
func qualified(before []Token) bool {
	return len(before) > 0 && (before[len(before)-1].Text == "." || before[len(before)-1].Text == "::")
}

func (e *expander) shorthand(name Token, args [][]Token, inBlock bool) []Token {
	forms := e.shorthands.named(name.Text)
	i := slices.IndexFunc(forms, func(m *macro) bool { return len(m.params) == len(args) })
	if i < 0 {
		var usage []string
		for _, m := range forms {
			usage = append(usage, name.Text+"("+strings.ToUpper(strings.ReplaceAll(strings.Join(m.params, ", "), "?", ""))+")")
		}
		Fail(name.At, "%s does not take %d arguments; write %s", name, len(args), strings.Join(usage, " or "))
	}
	m, suffix := forms[i], e.suffix()
	if inBlock && !m.temporal {
		Fail(name.At, "%s cannot be used inside a temporal block; write when { %s(...) }", name, name.Text)
	}
	if e.shorthandAt[name.At] == "" {
		e.shorthandAt[name.At] = name.Text
	}
	for i, param := range m.params {
		checkArgument(name, param, args[i])
	}
	body, bracket := make([]Token, 0, len(m.group)+8), "("
	if m.temporal && !inBlock {
		body, bracket = append(body, Token{TokenName, "temporal", name.At}), "{"
	}
	body = append(body, Token{TokenSymbol, bracket, name.At})
	for _, token := range inside(m.group) {
		token.At = name.At
		switch last := len(body) - 1; {
		case token.Kind == TokenParam:
			body = append(body, args[slices.Index(m.params, token.Text)]...)
		case token.Kind == TokenFresh:
			body = append(body, Token{TokenName, token.Text + suffix, name.At})
		case token.Kind == TokenString && body[last].Kind == TokenString:
			// A string after a string argument extends it, as a path does a folder.
			body[last].Text = strings.TrimSuffix(body[last].Text[:len(body[last].Text)-1], "/") + token.Text[1:]
		default:
			body = append(body, token)
		}
	}
	e.spend(name.At, len(body))
	return append(body, Token{TokenSymbol, closers[bracket], name.At})
}

// checkArgument refuses an argument that does not suit its parameter's name, before a parser can
// complain of text that the caller never wrote.
func checkArgument(name Token, param string, arg []Token) {
	p := &parser{Cursor: Cursor{Tokens: append(slices.Clip(arg), Token{})}}
	var ok bool
	var what string
	switch param {
	case "?event", "?reset":
		what, ok = `an event, such as Box::Action::"fs:read"::response{}`, p.condition() != nil
		if !ok && slices.ContainsFunc(arg, func(t Token) bool { return t.Text == "{" }) {
			parseBlock(enclose("(", arg, name.At), (*parser).condition) // it says what is wrong in the braces
		}
	case "?limit":
		what, ok = "a whole number", p.operand() != nil
	case "?window":
		what, ok = "a length of time in s, m, h or d, such as 10m, or the word run", p.Take("run") || p.span() != nil
	case "?field":
		what, ok = "a field, such as input.amount", p.Take("input", ".") && p.Names(".") != nil
	case "?hosts":
		what, ok = `a list of one or more hosts, such as ["api.example.com"]`, len(arg) > 2 && arg[0].Kind != TokenString
		p.Index = len(arg)
	default:
		what, ok = "a string", p.Next().Kind == TokenString
	}
	if !ok || p.Index != len(arg) {
		Fail(arg[0].At, "the %s of %s must be %s", strings.ToUpper(param[1:]), name.Text, what)
	}
}

func enclose(bracket string, tokens []Token, at Pos) []Token {
	return slices.Concat([]Token{{TokenSymbol, bracket, at}}, tokens, []Token{{TokenSymbol, closers[bracket], at}})
}
