package author

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/config"
	"boxwood/services/history"
	"boxwood/services/policy"
	"boxwood/services/sandbox"
	"boxwood/services/vocabulary"
)

// Suggestion is what to add so that the observed requests are permitted and can run.
type Suggestion struct {
	Observed int    `json:"observed"` // requests that only observe mode permitted
	Policy   string `json:"policy"`
	Config   string `json:"config"`
}

// permit is one suggested rule: fixed conditions, and the values of one more field.
type permit struct {
	action, name string
	conditions   string
	field        string
}

// Suggest reads the requests that were observed from a time on, and that the draft still does not permit.
func (d *Draft) Suggest(ctx context.Context, cfg *config.Config, since time.Time) (*Suggestion, error) {
	rules, err := d.Load(nil)
	if err != nil {
		return nil, err
	}
	s, options := &Suggestion{}, d.Options()
	permits, programs := map[permit]map[string]bool{}, map[string]string{}
	for entry, err := range history.In(cfg.BoxDir).Entries(ctx, history.Range{Since: since, NoOutcomes: true}) {
		if err != nil {
			return nil, err
		}
		if entry.Act == nil || entry.Verdict == nil || !entry.Verdict.Permit {
			continue
		}
		act := entry.Act
		if act.Action == vocabulary.ShellSpawn && !hasSandbox(cfg, &options, act) {
			programs[act.Input.ProgramPath] = act.Input.Program
		}
		if !entry.Verdict.Observed {
			continue
		}
		s.Observed++
		if !rules.Unmatched(act) {
			continue
		}
		rule, value := narrowest(act)
		if permits[rule] == nil {
			permits[rule] = map[string]bool{}
		}
		permits[rule][value] = true
	}
	s.Policy, s.Config = writePermits(permits, rules, &options), writeTables(cfg, &options, programs)
	return s, nil
}

func quote(text string) string { return string(types.String(text).MarshalCedar()) }

var subcommand = regexp.MustCompile(`^[a-z][a-z-]{0,19}$`)

// narrowest returns the rule that an act belongs in, and the act's value of that rule's field.
func narrowest(act *vocabulary.Act) (p permit, value string) {
	in := &act.Input
	var conditions []string
	is := func(field, value string) { conditions = append(conditions, "context.input."+field+" == "+value) }
	is("caller", quote(act.Caller))
	port := strconv.FormatInt(in.Port, 10)
	switch p.action = act.Action; act.Action {
	case vocabulary.NetConnect, vocabulary.NetTunnel:
		is("port", port)
		p.name, p.field, value = strings.TrimPrefix(act.Action, "net:")+"_"+port, "host", in.Host
	case vocabulary.HTTPRequest:
		is("host", quote(in.Host))
		is("port", port)
		is("method", quote(in.Method))
		p.name, p.field, value = in.Method+"_"+in.Host, "path", in.Path
	case vocabulary.ShellExec:
		p.name, p.field, value = "commands", "program", in.Program
	case vocabulary.ShellSpawn:
		p.name, p.field, value = "programs", "program_path", in.ProgramPath
		if len(in.Args) > 0 && subcommand.MatchString(in.Args[0]) {
			is("program_path", quote(in.ProgramPath))
			conditions = append(conditions, "context.input has arg1")
			p.name, p.field, value = in.Program, "arg1", in.Args[0]
		}
	case vocabulary.MCPCall:
		is("server", quote(in.Server))
		p.name, p.field, value = in.Server, "method", in.Method
		if in.Tool != "" {
			conditions = append(conditions, "context.input has tool")
			p.name, p.field, value = in.Server+"_tools", "tool", in.Tool
		}
	default:
		is("operation", "Box::"+operationType(act.Action)+"::"+quote(in.Operation))
		p.name, p.field, value = in.Operation, "path", in.Path
	}
	p.conditions = strings.Join(conditions, " &&\n  ")
	return p, value
}

func operationType(action string) string {
	for _, signature := range vocabulary.Signatures() {
		if field := vocabulary.Find(signature.Input, "operation"); field != nil && signature.Action == action {
			return field.Enum
		}
	}
	return ""
}

func writePermits(permits map[permit]map[string]bool, rules *policy.Rules, options *policy.Options) string {
	var text strings.Builder
	taken := map[string]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(permits), func(a, b permit) int {
		return cmp.Or(cmp.Compare(a.action, b.action), cmp.Compare(a.name, b.name), cmp.Compare(a.conditions, b.conditions))
	}) {
		base := strings.ToLower(vocabulary.Namespace(p.name))
		id := base
		for n := 2; taken[id] || rules.Has(id); n++ {
			id = base + "_" + strconv.Itoa(n)
		}
		taken[id] = true
		values, folders := slices.Sorted(maps.Keys(permits[p])), []string(nil)
		if p.field == "path" || p.field == "program_path" {
			if p.action != vocabulary.HTTPRequest {
				values = relative(values, options)
			}
			values, folders = gather(values, p.action == vocabulary.HTTPRequest)
		}
		fmt.Fprintf(&text, "@id(%s)\npermit (principal, action == Box::Action::%s, resource)\nwhen {\n  %s &&\n  %s\n};\n\n",
			quote(id), quote(p.action), p.conditions, anyOf("context.input."+p.field, values, folders))
	}
	return text.String()
}

func anyOf(field string, values, folders []string) string {
	var tests, quoted []string
	for _, value := range values {
		quoted = append(quoted, quote(value))
	}
	if list := strings.Join(quoted, ", "); len(quoted) == 1 {
		tests = append(tests, field+" == "+list)
	} else if len(list) > 70 {
		tests = append(tests, "[\n    "+strings.Join(quoted, ",\n    ")+"\n  ].contains("+field+")")
	} else if list != "" {
		tests = append(tests, "["+list+"].contains("+field+")")
	}
	for _, folder := range folders {
		tests = append(tests, field+" like "+string(types.NewPattern(folder+"/", types.Wildcard{}).MarshalCedar()))
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return "(" + strings.Join(tests, " ||\n  ") + ")"
}

// relative spells paths so that they hold in every clone.
func relative(paths []string, options *policy.Options) []string {
	bases := [][2]string{{".", options.Workspace}}
	for _, name := range slices.Sorted(maps.Keys(options.Folders)) {
		bases = append(bases, [2]string{"${" + name + "}", options.Folders[name]})
	}
	for i, path := range paths {
		for _, base := range bases {
			if folder := options.Spell(base[1]); folder != "" && sandbox.Within(path, folder) {
				paths[i] = base[0] + strings.TrimPrefix(path, strings.TrimSuffix(folder, "/"))
				break
			}
		}
	}
	return paths
}

// crowded is how many things in one folder are listed before the folder is named instead.
const crowded = 8

// gather replaces the paths beneath a crowded folder with the folder. It never names a home, a root, or a
// folder just beneath either, since nothing observed justifies so much.
func gather(paths []string, url bool) (files, folders []string) {
	children := map[string]map[string]bool{}
	for _, path := range paths {
		for i := strings.LastIndexByte(path, '/'); i > 0; i = strings.LastIndexByte(path, '/') {
			if children[path[:i]] == nil {
				children[path[:i]] = map[string]bool{}
			}
			children[path[:i]][path], path = true, path[:i]
		}
	}
	named := map[string]bool{}
	for _, path := range paths {
		folder := ""
		for i := range len(path) {
			if path[i] == '/' && folder == "" && len(children[path[:i]]) > crowded && (url || mayName(path[:i])) {
				folder = path[:i]
			}
		}
		if named[folder] = true; folder == "" {
			files = append(files, path)
		}
	}
	delete(named, "")
	return files, slices.Sorted(maps.Keys(named))
}

func mayName(folder string) bool {
	return folder[0] == '.' || folder[0] == '$' || strings.Count(folder, "/") > 1
}
