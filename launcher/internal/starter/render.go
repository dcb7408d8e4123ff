package starter

import (
	"embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/template"
	"unicode"
)

//go:embed *.tmpl
var templates embed.FS

func (p *plan) render() (Files, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{
		"quote": quote, "toml": tomlString, "list": tomlList, "spell": p.spellAll, "addresses": addresses, "gitCode": gitCode,
		"macOS": func() bool { return runtime.GOOS == "darwin" },
	}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return Files{}, err
	}
	var config, policy strings.Builder
	if err := parsed.ExecuteTemplate(&config, "box.toml.tmpl", p); err != nil {
		return Files{}, err
	}
	if err := parsed.ExecuteTemplate(&policy, "policy.dw.tmpl", p); err != nil {
		return Files{}, err
	}
	var notes []string
	for _, kind := range []struct {
		what    string
		servers []endpoint
	}{{"The model", p.Models}, {"Downloads", p.Registries}, {"git", p.Remotes()}} {
		var names []string
		for _, server := range kind.servers {
			names = append(names, server.destination())
		}
		if names != nil {
			notes = append(notes, kind.what+": "+strings.Join(names, ", "))
		}
	}
	if p.NoGate != nil {
		notes = append(notes, fmt.Sprintf("There is no file gate here (%v), so the tools reach the project directly. "+
			"The rules no_env, no_env_changes, no_git_code, no_git_links, no_git_index and no_box_changes, and any that reads which files were read, "+
			"bind only the shell and Python: not git, npm or the code that they run.", p.NoGate))
	}
	return Files{config.String(), policy.String(), append(notes, p.notes...)}, nil
}

// Remotes are git's servers.
func (p *plan) Remotes() []endpoint {
	if p.Git == nil {
		return nil
	}
	return slices.Concat(p.Git.HTTP, p.Git.SSH)
}

// gitCode is the condition for what git runs or obeys in the folders that match a pattern.
func gitCode(dir string) string {
	var conditions []string
	for _, name := range []string{"/config*", "/hooks*", "/commondir"} {
		conditions = append(conditions, "context.input.path like "+quote(dir+name))
	}
	return strings.Join(conditions, " || ")
}

// addresses gives the condition for each host and port once.
func addresses(groups ...[]endpoint) (conditions []string) {
	for _, server := range slices.Concat(groups...) {
		if !slices.Contains(conditions, server.Address()) {
			conditions = append(conditions, server.Address())
		}
	}
	return conditions
}

func (p *plan) spellAll(paths []string) []string {
	spelled := make([]string, len(paths))
	for i, path := range paths {
		spelled[i] = p.spell(path)
	}
	return spelled
}

// quote writes a string of a policy. Without control characters, it is one of JSON and TOML too.
func quote(text string) string { return escape(text, `\u{%x}`) }

func tomlString(text string) string {
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, unicode.IsControl) {
		return "'" + text + "'"
	}
	return escape(text, `\u%04x`)
}

func escape(text, control string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&out, control, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

// tomlList writes an array, an entry to a line if it is long.
func tomlList(entries []string, more ...string) string {
	quoted := slices.Concat(entries, more)
	for i, entry := range quoted {
		quoted[i] = tomlString(entry)
	}
	if line := strings.Join(quoted, ", "); len(line) <= 90 {
		return "[" + line + "]"
	}
	return "[\n  " + strings.Join(quoted, ",\n  ") + ",\n]"
}
