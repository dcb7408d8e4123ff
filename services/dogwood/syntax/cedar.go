package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// In the Cedar that is left of a rule, block N reads as the attribute BlockHolds of the entity
// BlockType::"N". Cedar fetches an entity only when it needs it, so a block that cannot matter is
// never evaluated.
const (
	blockNamespace                  = "__dogwood"
	BlockType      types.EntityType = blockNamespace + "::Block"
	BlockHolds     types.String     = "holds"
)

// BlockIndex returns the place in Rule.Blocks of the block that a Cedar node stands for.
func BlockIndex(node ast.IsNode) (int, bool) {
	access, _ := node.(ast.NodeTypeAccess)
	value, _ := access.Arg.(ast.NodeValue)
	uid, _ := value.Value.(types.EntityUID)
	if uid.Type != BlockType {
		return 0, false
	}
	index, err := strconv.Atoi(string(uid.ID))
	return index, err == nil
}

// notCalls are the words that may come before a parenthesis without naming a macro.
var notCalls = []string{"if", "then", "else", "in", "like", "has", "is", "ip", "decimal", "datetime", "duration"}

// cedar appends an expression with its macros expanded and its blocks cut out. Every argument and every
// body goes in parentheses, which gives the same tree as substituting in syntax trees would.
func (e *expander) cedar(out, tokens []Token, args map[string][]Token) []Token {
	for c := (&Cursor{Tokens: tokens}); c.Index < len(tokens); {
		token := c.Next()
		next := c.Peek(0).Text
		switch {
		case token.Kind == TokenParam && e.defining != nil:
			out = append(out, enclose("(", []Token{{TokenName, "true", token.At}}, token.At)...)
		case token.Kind == TokenParam && args != nil:
			e.spend(token.At, len(args[token.Text]))
			out = append(out, args[token.Text]...)
		case token.Kind == TokenParam || token.Kind == TokenFresh:
			Fail(token.At, "%s can be used only in a macro's body", token)
		case token.Text == blockNamespace:
			Fail(token.At, "%s is reserved", token)
		case token.Text == "temporal" && next == "{":
			out = append(out, e.block(token.At, c.group("{")))
		case token.Kind == TokenName && next == "(" && qualified(out) && out[len(out)-1].Text == "::":
			name := token.Text
			for i := len(out) - 1; i > 0 && out[i].Text == "::"; i -= 2 {
				name, token.At = out[i-1].Text+"::"+name, out[i-1].At
			}
			refuseProvider(token.At, name)
		case token.Kind == TokenName && next == "(" && !qualified(out) && !slices.Contains(notCalls, token.Text):
			out = append(out, e.cedarCall(token, c.arguments(true))...)
		default:
			out = append(out, token)
		}
	}
	return out
}

func (e *expander) block(at Pos, group []Token) Token {
	if e.defining != nil {
		Fail(at, "the body of a cedar macro cannot hold a temporal block; use `def temporal`")
	}
	block := asCondition(e.expand(parseBlock(group, (*parser).condition), nil))
	block.Shorthand = e.shorthandAt[block.At]
	e.blocks = append(e.blocks, block)
	return Token{tokenBlock, "(" + string(BlockType) + `::"` + strconv.Itoa(len(e.blocks)-1) + `".` + string(BlockHolds) + ")", at}
}

func (e *expander) cedarCall(name Token, arguments [][]Token) []Token {
	if e.defining != nil {
		e.defining.refuseCall(name.At, name.Text)
	}
	m := e.resolve(name.At, name.Text, false, len(arguments))
	args := map[string][]Token{}
	for i, param := range m.params {
		args[param] = enclose("(", e.cedar(nil, arguments[i], nil), arguments[i][0].At)
		if !slices.ContainsFunc(m.group, func(t Token) bool { return t.Text == param }) {
			checkCedar(name.At, args[param])
		}
	}
	e.spend(name.At, len(m.group))
	return enclose("(", e.cedar(nil, inside(m.group), args), name.At)
}

// checkCedar Fails unless the tokens are one expression.
func checkCedar(at Pos, expression []Token) {
	head := Token{TokenSymbol, "permit (principal, action, resource) when", at}
	parseCedar(slices.Concat([]Token{head}, enclose("{", expression, at), []Token{{TokenSymbol, ";", at}}))
}

// parseCedar gives Cedar one token a line, so that the line of an error names a token.
func parseCedar(tokens []Token) *ast.Policy {
	checkOperators(tokens)
	text := make([]byte, 0, 8*len(tokens))
	negations := 0
	for i, token := range tokens {
		if negations++; token.Text != "!" {
			negations = 0
		} else if negations > 4 {
			Fail(token.At, "Cedar allows at most four `!` in a row")
		}
		if token.Kind == TokenString && strings.Contains(token.Text, `\`) {
			token.decode(i > 0 && tokens[i-1].Text == "like")
		}
		text = append(append(text, strings.ReplaceAll(token.Text, "\n", `\n`)...), '\n')
	}
	var policy cedarast.Policy
	if err := policy.UnmarshalCedar(text); err != nil {
		panic(cedarError(tokens, err.Error()))
	}
	return (*ast.Policy)(&policy)
}

func cedarError(tokens []Token, message string) *Error {
	var line, column int
	var found string
	if _, err := fmt.Sscanf(message, "parse error at <input>:%d:%d %q", &line, &column, &found); err != nil {
		return Errorf(tokens[0].At, "%s", message)
	}
	_, message, _ = strings.Cut(message, strconv.Quote(found)+": ")
	// Cedar's parser has usually taken the token that it complains of.
	token := tokens[min(max(line-2, 0), len(tokens)-1)]
	if _, wanted, ok := strings.Cut(message, " want "); ok && strings.HasPrefix(message, "exact got ") {
		if token.Text == "=" {
			return Errorf(token.At, "expected `==`, found `=`")
		}
		return Errorf(token.At, "expected `%s`, found %s", wanted, token)
	}
	if message == "invalid primary" {
		return Errorf(token.At, "expected a value, found %s", token)
	}
	if message == "expected ident" && token.Kind == TokenString {
		return Errorf(token.At, "expected an entity, written TYPE::%s", token.Text)
	}
	for _, named := range slices.Backward(tokens[:min(line, len(tokens))]) {
		if strings.HasPrefix(message, "`"+named.Text+"`") {
			return Errorf(named.At, "%s", message)
		}
	}
	return Errorf(token.At, "%s", message)
}
