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
	files, http, mcp bool
	shared           bool // the rule is for many boxes
	namesHome        bool // the rule has another literal for paths under the home
	// A path that cannot match is refused where Strands Box refuses it, and in what Box does not have.
	// Elsewhere it gets a warning, so that every policy of Box's loads.
	refusesHome, refusesSlash bool
}

func (l *literal) applyTo(action types.EntityUID) {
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
	ownActions := false
	for _, action := range r.actions.all {
		if !action.isTool() && rule.covers(action) {
			ownActions = true
			scope.applyTo(action.uid)
		}
	}
	for i := range rule.written.Cedar.Conditions {
		if condition := &rule.written.Cedar.Conditions[i]; ownActions {
			condition.Body = dogwood.MapTests(condition.Body, true, func(test ast.IsNode, _ bool) ast.IsNode { return r.checkTest(rule, scope, test) })
		}
	}
	for match := range dogwood.Matches(rule.written) {
		for i, field := range match.Fields {
			value := *field.Value
			if dogwood.UID(match).Type != boxActions || field.Path[0] != "input" || value.Op != syntax.String && value.Op != syntax.Like {
				continue
			}
			l := literal{shared: shared, field: field.Path[1], pieces: value.Path, at: func() syntax.Pos { return value.At }}
			if l.applyTo(dogwood.UID(match)); value.Op == syntax.Like {
				l.refusesHome, l.refusesSlash = true, true
				value.Path = r.checkLiteral(l)
			} else {
				l.pieces = []string{value.Text}
				value.Text = r.checkLiteral(l)[0]
			}
			match.Fields[i].Value = &value
		}
	}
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

func (r *Rules) checkPath(l literal) []string {
	pieces := slices.Clone(l.pieces)
	head, last := pieces[0], pieces[len(pieces)-1]
	object := func(refuses bool, format string, args ...any) {
		if refuses && l.field != "cwd" {
			syntax.Fail(l.at(), format, args...)
		}
		r.warn(l.at(), format, args...)
	}
	if strings.HasSuffix(last, "/") && (last != "/" || len(pieces) > 1) && !l.http {
		object(l.refusesSlash, "no path ends in a slash; write the folder without it, and `like \"FOLDER/*\"` for what it holds")
		return pieces
	}
	spelled, relative := r.absolute(l, head)
	if relative && spelled == "" {
		return pieces
	}
	home := strings.TrimSuffix(r.options.Home, "/")
	inHome := r.options.Spell(spelled) != spelled
	switch {
	case l.field == "cwd":
		if head == "~" || strings.HasPrefix(head, "~/") {
			spelled = home + head[1:]
		}
	case inHome && !relative:
		object(l.refusesHome, "paths under your home are spelled with ~, so this can never match; write %q", "~"+strings.Join(pieces, "*")[len(home):])
	case inHome:
		spelled = r.options.Spell(spelled)
	case home != "" && !l.http && slices.ContainsFunc(pieces[1:], func(piece string) bool { return strings.HasPrefix(piece+"/", home+"/") }):
		r.warn(l.at(), "paths under your home are spelled with ~, so this pattern is not likely to match")
	case len(pieces) > 1 && spelled != "" && strings.HasPrefix(home, spelled) && !l.namesHome && !l.http && (spelled != "/" || last == ""):
		r.warn(l.at(), "this pattern misses everything under your home, which is spelled ~")
	}
	pieces[0] = spelled
	switch text := strings.Join(pieces, "*") + "/"; {
	case spelled != "" && spelled[0] != '/' && spelled != "~" && !strings.HasPrefix(spelled, "~/"):
		r.warn(l.at(), "no path starts like this; start it with ./ for the workspace, ~/ for your home, or /")
	case !l.http && text != "//" && (strings.Contains(text, "//") || strings.Contains(text, "/./") || strings.Contains(text, "/../")):
		r.warn(l.at(), "no path holds //, /./ or /../")
	case len(pieces) == 1 && strings.Contains(head, "*"):
		r.warn(l.at(), "* is a wildcard only after `like`; here it is a character of a file's name")
	}
	return pieces
}

// Spell writes an absolute path as acts do.
func (o *Options) Spell(path string) string {
	home := strings.TrimSuffix(o.Home, "/")
	if rest, ok := strings.CutPrefix(path, home); ok && home != "" && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return path
}

// absolute replaces a leading . or ${NAME}. It returns "" for a folder that this box does not have.
func (r *Rules) absolute(l literal, path string) (spelled string, relative bool) {
	first, rest, deeper := strings.Cut(path, "/")
	base := r.options.Workspace
	if name, ok := strings.CutPrefix(first, "${"); ok && first != workspaceName {
		if base, ok = r.options.Folders[strings.TrimSuffix(name, "}")]; !ok && r.options.Folders != nil {
			syntax.Fail(l.at(), "unknown folder %s; a path may start with ${BOX_WORKSPACE}, ${BOX_DATA} or ${BOX_GIT_DIR}", first)
		}
	} else if !ok && (first != "." || !deeper && len(l.pieces) > 1) {
		return path, false
	}
	if base == "" || !deeper {
		return base, true
	}
	return strings.TrimSuffix(base, "/") + "/" + rest, true
}
