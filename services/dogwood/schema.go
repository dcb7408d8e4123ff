// Package dogwood checks and evaluates Dogwood rules: Cedar, with macros and with temporal blocks that ask
// about earlier events. It does no I/O and knows nothing of any one vocabulary.
package dogwood

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"

	"boxwood/services/dogwood/syntax"
)

// Schema is what rules are checked against.
type Schema struct {
	Actions *resolved.Schema
	Events  *Events
	// Unscoped, if set, holds the actions for which a rule that names none is checked.
	Unscoped []types.EntityUID
	// Pending, if set, picks out actions whose fields are not known yet. Nothing about them is refused.
	Pending func(types.EntityUID) bool

	validator *validate.Validator
}

// Parse reads a file, and refuses the blocks that have no meaning under any schema.
func Parse(file *syntax.File, macros syntax.Macros) (rules []*syntax.Rule, err error) {
	if rules, err = syntax.Parse(file, macros); err != nil {
		return nil, err
	}
	defer syntax.Catch(&err)
	for _, rule := range rules {
		for _, block := range rule.Blocks {
			checkVariables(block)
		}
	}
	return rules, nil
}

// Matches yields every match in a rule's blocks.
func Matches(rule *syntax.Rule) iter.Seq[*syntax.Node] {
	return func(yield func(*syntax.Node) bool) {
		more := true
		for _, block := range rule.Blocks {
			block.Walk(func(n *syntax.Node) bool {
				more = more && (n.Op != syntax.Match || yield(n))
				return more
			})
		}
	}
}

// UID returns the action of a match, or the entity of a literal.
func UID(n *syntax.Node) types.EntityUID {
	return types.NewEntityUID(types.EntityType(n.Name), types.String(n.Text))
}

// Named returns the actions that a rule's scope names, and false if it admits every action.
func Named(rule *syntax.Rule) ([]types.EntityUID, bool) {
	switch scope := rule.Cedar.Action.(type) {
	case ast.ScopeTypeEq:
		return []types.EntityUID{scope.Entity}, true
	case ast.ScopeTypeIn:
		return []types.EntityUID{scope.Entity}, true
	case ast.ScopeTypeInSet:
		return scope.Entities, true
	}
	return nil, false
}

func (s *Schema) pending(action types.EntityUID) bool { return s.Pending != nil && s.Pending(action) }

// Check refuses a rule that does not fit the schema.
func (s *Schema) Check(rule *syntax.Rule) (err error) {
	defer syntax.Catch(&err)
	policy := *rule.Cedar
	named, scoped := Named(rule)
	known := slices.DeleteFunc(slices.Clone(named), s.pending)
	for _, action := range known {
		if _, ok := s.Actions.Actions[action]; !ok {
			syntax.Fail(Find(rule, string(action.ID)), "%s", s.unknownAction(action))
		}
	}
	if !scoped && s.Unscoped != nil {
		known = s.Unscoped
	}
	if len(known) != len(named) {
		policy.Action = ast.ScopeTypeInSet{Entities: known}
	}
	for _, block := range rule.Blocks {
		checkVaries(block)
		(&typing{schema: s}).condition(block, nil)
		if !readsRequest(block) {
			continue
		}
		for _, action := range s.admitted(&policy, known) {
			if request := requests(s.Actions.Actions[action], &policy); request != nil {
				(&typing{schema: s, action: action, request: request}).condition(block, nil)
			}
		}
	}
	if len(known) > 0 || len(named) == 0 {
		s.checkCedar(rule, s.asOneCondition(policy))
	}
	return nil
}

func readsRequest(block *syntax.Node) (reads bool) {
	block.Walk(func(n *syntax.Node) bool {
		reads = reads || n.Op == syntax.Request
		return !reads
	})
	return reads
}

// admitted lists, in a fixed order, the actions that a scope admits and that can be requested.
func (s *Schema) admitted(policy *ast.Policy, named []types.EntityUID) (actions []types.EntityUID) {
	_, all := policy.Action.(ast.ScopeTypeAll)
	_, exact := policy.Action.(ast.ScopeTypeEq)
	var within func(types.EntityUID) bool
	within = func(action types.EntityUID) bool {
		return slices.Contains(named, action) || !exact && slices.ContainsFunc(s.Actions.Actions[action].Entity.Parents.Slice(), within)
	}
	for uid, action := range s.Actions.Actions {
		if action.AppliesTo != nil && (all || within(uid)) {
			actions = append(actions, uid)
		}
	}
	slices.SortFunc(actions, func(a, b types.EntityUID) int { return strings.Compare(a.String(), b.String()) })
	return actions
}

func (s *Schema) unknownAction(action types.EntityUID) string {
	var siblings []string
	for uid := range s.Actions.Actions {
		if uid.Type == action.Type {
			siblings = append(siblings, string(uid.ID))
		}
	}
	for uid := range s.Actions.Actions {
		if siblings == nil && uid.ID == action.ID {
			return "unknown action `" + action.String() + "`; did you mean `" + uid.String() + "`?"
		}
	}
	if siblings == nil {
		return "unknown action `" + action.String() + "`; nothing declares actions of the type " + string(action.Type)
	}
	return "unknown action `" + action.String() + "`" + choices("the actions of "+string(action.Type), siblings)
}

// choices words what could have been written instead.
func choices(what string, names []string) string {
	const most = 20
	if len(names) == 0 {
		return ""
	}
	if slices.Sort(names); len(names) > most {
		names = append(names[:most], "…")
	}
	return "; " + what + " are " + strings.Join(names, ", ")
}

var quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`([^`]+)`") })

func (s *Schema) checkCedar(rule *syntax.Rule, policy *ast.Policy) {
	for _, condition := range policy.Conditions {
		ast.Inspect(ast.NewNode(condition.Body), func(n ast.IsNode) bool {
			value, _ := n.(ast.NodeValue)
			if uid, ok := value.Value.(types.EntityUID); ok {
				s.admit(rule, uid)
			}
			return true
		})
	}
	if s.validator == nil {
		withBlocks := *s.Actions
		withBlocks.Entities = maps.Clone(s.Actions.Entities)
		withBlocks.Entities[syntax.BlockType] = resolved.Entity{Name: syntax.BlockType, Shape: resolved.RecordType{syntax.BlockHolds: {Type: resolved.BoolType{}}}}
		s.validator = validate.New(&withBlocks)
	}
	err := s.validator.Policy("", policy)
	if err == nil {
		return
	}
	// The validator gives no places, and its errors in no fixed order. The first name that one quotes is
	// nearly always the mistake.
	message := strings.ReplaceAll(slices.Min(strings.Split(err.Error(), "\n")), "__cedar::internal::", "")
	name := s.firstBadField(policy)
	if quoted := quotedName().FindStringSubmatch(message); quoted != nil {
		parts := strings.FieldsFunc(quoted[1], func(r rune) bool { return r == '.' || r == '"' })
		name = append(parts, "")[max(len(parts)-1, 0)]
	}
	switch {
	case strings.Contains(message, "optional attribute"):
		message += "; test for it first, as in `context.input has NAME && ...`"
	case strings.Contains(message, "expected Set<AnyEntity>"):
		message += "; `in` is for entities, so write [...].contains(VALUE)"
	}
	syntax.Fail(Find(rule, name), "%s", message)
}

// firstBadField names a field in the first conjunct that fails validation, if there is one.
func (s *Schema) firstBadField(policy *ast.Policy) (name string) {
	conjuncts := Conjuncts(policy)
	bad := sort.Search(len(conjuncts), func(last int) bool {
		body := ast.True()
		for _, conjunct := range conjuncts[:last+1] {
			body = body.And(ast.NewNode(conjunct))
		}
		part := *policy
		part.Conditions = nil
		return s.validator.Policy("", part.When(body)) != nil
	})
	if bad < len(conjuncts) {
		ast.Inspect(ast.NewNode(conjuncts[bad]), func(n ast.IsNode) bool {
			if access, ok := n.(ast.NodeTypeAccess); ok && name == "" {
				name = string(access.Value)
			}
			return name == ""
		})
	}
	return name
}

// admit checks an enum's value, and declares a pending action so that Cedar's validator accepts its name.
func (s *Schema) admit(rule *syntax.Rule, uid types.EntityUID) {
	if _, ok := s.Actions.Actions[uid]; !ok && s.pending(uid) {
		s.Actions.Actions[uid] = resolved.Action{Entity: types.Entity{UID: uid}}
	}
	if enum, ok := s.Actions.Enums[uid.Type]; ok && !slices.Contains(enum.Values, uid) {
		s.checkEntity(Find(rule, string(uid.ID)), uid)
	}
}

func (s *Schema) checkEntity(at syntax.Pos, uid types.EntityUID) {
	_, isEntity := s.Actions.Entities[uid.Type]
	_, isAction := s.Actions.Actions[uid]
	enum, isEnum := s.Actions.Enums[uid.Type]
	if isEnum && !slices.Contains(enum.Values, uid) {
		var values []string
		for _, value := range enum.Values {
			values = append(values, string(value.ID))
		}
		syntax.Fail(at, "unknown value `%s`%s", uid, choices("the values of "+string(uid.Type), values))
	}
	if !isEntity && !isEnum && !isAction {
		syntax.Fail(at, "unknown entity type `%s`", uid.Type)
	}
}

// Find returns the last place in a rule's Cedar at which a name or a string is written, or the rule's own.
func Find(rule *syntax.Rule, text string) syntax.Pos {
	for _, token := range slices.Backward(rule.Tokens) {
		if token.Text == text || token.Kind == syntax.TokenString && token.Text[1:len(token.Text)-1] == text {
			return token.At
		}
	}
	return rule.At
}
