package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"golang.org/x/text/unicode/norm"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
)

// workspaceName stands for the workspace where "." cannot, as in a command's words.
const workspaceName = "${BOX_WORKSPACE}"

// literal is a string or a pattern that a rule compares with a field of one of the box's own actions.
type literal struct {
	field  string
	pieces []string // the text between the wildcards; one piece for a string
	at     func() syntax.Pos
	// Which kinds of action the field may belong to, since several have a path and a method.
	own, files, http, mcp bool
	shared                bool // the rule is for many boxes
	namesHome             bool // the rule has another literal for paths under the home
	// A path that cannot match is refused where Strands Box refuses it, and in what Box does not have.
	// Elsewhere it gets a warning, so that every policy of Box's loads.
	refusesHome, refusesSlash bool
}

func (l *literal) applyTo(action types.EntityUID) {
	l.own = true
	l.files = l.files || strings.HasPrefix(string(action.ID), "fs:")
	l.http = l.http || action.ID == vocabulary.HTTPRequest
	l.mcp = l.mcp || action.ID == vocabulary.MCPCall
}

// checkLiterals spells out the paths that are relative to the workspace, and refuses or warns of the
// literals that no request can have.
func (r *Rules) checkLiterals(rule *rule, shared bool) {
	scope := literal{shared: shared}
	scope.namesHome = slices.ContainsFunc(rule.written.Tokens, func(t syntax.Token) bool { return strings.HasPrefix(t.Text, `"~`) })
	named, scoped := dogwood.Named(rule.written)
	only := func(families ...string) bool {
		return !slices.ContainsFunc(named, func(uid types.EntityUID) bool {
			family, _, _ := strings.Cut(string(uid.ID), ":")
			return uid.Type != boxActions || !slices.Contains(families, family)
		})
	}
	scope.refusesHome, scope.refusesSlash = only("fs", "shell"), scoped && (only("fs") || only("shell"))
	for _, action := range r.actions.all {
		if !action.isTool() && rule.covers(action) {
			scope.applyTo(action.uid)
		}
	}
	for i := range rule.written.Cedar.Conditions {
		if condition := &rule.written.Cedar.Conditions[i]; scope.own {
			condition.Body = dogwood.MapTests(condition.Body, true, func(test ast.IsNode, _ bool) ast.IsNode { return r.checkTest(rule, scope, test) })
		}
	}
	r.checkBlockLiterals(rule, scope)
}

// checkBlockLiterals covers a match's patterns, and what is compared with the request or with a variable
// that a match gives.
func (r *Rules) checkBlockLiterals(rule *rule, scope literal) {
	variables := map[string]literal{}
	for match := range dogwood.Matches(rule.written) {
		for i, field := range match.Fields {
			if dogwood.UID(match).Type != boxActions || field.Path[0] != "input" {
				continue
			}
			l := literal{shared: scope.shared, field: field.Path[1]}
			if l.applyTo(dogwood.UID(match)); field.Value.Op == syntax.Var {
				variables[field.Value.Name] = l
			}
			match.Fields[i].Value = r.checkTerm(l, field.Value)
		}
	}
	scope.refusesHome, scope.refusesSlash = false, false
	for _, block := range rule.written.Blocks {
		block.Walk(func(n *syntax.Node) bool {
			for i := 0; n.Op == syntax.Compare && i < 2; i++ {
				switch side := n.Args[i]; {
				case side.Op == syntax.Var:
					n.Args[1-i] = r.checkTerm(variables[side.Name], n.Args[1-i])
				case side.Op == syntax.Request && len(side.Path) == 3 && side.Path[1] == "input" && scope.own:
					scope.field = side.Path[2]
					n.Args[1-i] = r.checkTerm(scope, n.Args[1-i])
				}
			}
			return true
		})
	}
}

// checkTerm returns a copy of a string or a pattern, since a macro may use it for another field too.
func (r *Rules) checkTerm(l literal, term *syntax.Node) *syntax.Node {
	spelled := *term
	l.at = func() syntax.Pos { return term.At }
	switch term.Op {
	case syntax.Like:
		l.pieces, l.refusesHome, l.refusesSlash = term.Path, true, true
		spelled.Path = r.checkLiteral(l)
	case syntax.String:
		l.pieces = []string{term.Text}
		spelled.Text = r.checkLiteral(l)[0]
	default:
		return term
	}
	return &spelled
}

func (r *Rules) checkTest(rule *rule, l literal, test ast.IsNode) ast.IsNode {
	c, ok := asComparison(test)
	if !ok || len(c.path) != 2 {
		return test
	}
	check := func(pieces ...string) []string {
		l.field, l.pieces = c.path[1], pieces
		l.at = func() syntax.Pos { return dogwood.Find(rule.written, strings.Join(pieces, "*")) }
		return r.checkLiteral(l)
	}
	field := ast.NewNode(c.field)
	if c.pattern != nil {
		return field.Like(monitor.Glob(check(c.pattern...))).AsIsNode()
	}
	var values []ast.Node
	for _, value := range c.values {
		switch typed := value.(type) {
		case types.String:
			value = types.String(check(string(typed))[0])
		case types.EntityUID:
			r.checkOperation(rule, typed)
		}
		values = append(values, ast.Value(value))
	}
	if len(values) == 1 {
		return field.Equal(values[0]).AsIsNode()
	}
	return ast.Set(values...).Contains(field).AsIsNode()
}

func (r *Rules) checkOperation(rule *rule, value types.EntityUID) {
	if !slices.ContainsFunc(r.actions.all, func(a *action) bool {
		field := vocabulary.Find(a.input, "operation")
		return field != nil && rule.covers(a) && string(value.Type) == boxNamespace+"::"+field.Enum
	}) {
		r.warn(dogwood.Find(rule.written, string(value.ID)), "%s is an operation of another action, so no request here has it", value)
	}
}

// checkLiteral returns the literal as requests spell it.
func (r *Rules) checkLiteral(l literal) []string {
	text := strings.Join(l.pieces, "*")
	switch {
	case l.field == "path" && l.files, l.field == "program_path", l.field == "cwd":
		l.pieces = r.checkPath(l)
	case l.field == "path" && l.http && (l.pieces[0] != "" && text[0] != '/' || strings.Contains(text, "?")):
		r.warn(l.at(), "no request has this path: it starts with / and has no host and no query")
	case l.field == "host" && (text != strings.ToLower(text) || strings.Contains(text, "/") || strings.HasSuffix(text, ".") || strings.Count(text, ":") == 1 && len(l.pieces) == 1):
		r.warn(l.at(), "no request has this host: a host is in lower case, with no scheme, port, path or final dot")
	case l.field == "host" && len(l.pieces) == 1 && strings.Contains(text, "*"):
		r.warn(l.at(), "no request has this host: * is a wildcard only after `like`")
	case l.field == "method" && !l.mcp && text != strings.ToUpper(text):
		r.warn(l.at(), "HTTP methods are in upper case, so this is not likely to match; write %q", strings.ToUpper(text))
	case l.field == "program" && strings.Contains(text, "/"):
		r.warn(l.at(), "this matches only a command whose first word is written so; compare program_path to match the file itself")
	case l.field == "server" && len(l.pieces) == 1 && !r.options.AnyServer && !l.shared && !slices.Contains(r.options.Servers, text):
		r.warn(l.at(), "box.toml declares no MCP server named %q", text)
	}
	pieces := slices.Clone(l.pieces)
	for i, piece := range pieces {
		switch l.field {
		case "path", "program_path", "cwd":
			pieces[i] = norm.NFC.String(piece)
		case "command", "arg1", "arg2":
			pieces[i] = strings.ReplaceAll(piece, workspaceName, cmp.Or(r.options.Workspace, workspaceName))
		}
	}
	return pieces
}
