package author

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"boxwood/launcher/internal/grants"
	"boxwood/services/config"
	"boxwood/services/policy"
	"boxwood/services/sandbox"
	"boxwood/services/vocabulary"
)

func unspell(options *policy.Options, path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		return options.Home + rest
	}
	return path
}

// hasSandbox reports whether box.toml gives a spawned program somewhere to run.
func hasSandbox(cfg *config.Config, options *policy.Options, act *vocabulary.Act) bool {
	program, args := unspell(options, act.Input.ProgramPath), act.Input.Args
	return slices.ContainsFunc(cfg.Processes()[1:], func(p *config.Process) bool {
		fixed := p.Command[1:]
		return p.Program == program && slices.Equal(fixed, args[:min(len(fixed), len(args))])
	}) || slices.ContainsFunc(cfg.Agent.Filesystem.Exec, func(grant config.Grant) bool { return sandbox.Within(program, grant.Path) })
}

// tomlString uses JSON's escapes, each of which TOML shares.
func tomlString(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// writeTables gives each program a tool table or, if it was built in the workspace, an exec grant.
func writeTables(cfg *config.Config, options *policy.Options, programs map[string]string) string {
	var text strings.Builder
	var built []string
	taken := map[string]bool{}
	for _, tool := range cfg.Tools {
		taken[tool.Name] = true
	}
	for _, spelled := range slices.Sorted(maps.Keys(programs)) {
		program := unspell(options, spelled)
		if sandbox.Within(program, cfg.Workspace) {
			built = append(built, tomlString(relative([]string{spelled}, options)[0]))
			continue
		}
		base := vocabulary.Namespace(filepath.Base(programs[spelled]))
		name := base[:min(len(base), 28)]
		for n := 2; taken[name]; n++ {
			name = base[:min(len(base), 28)] + strconv.Itoa(n)
		}
		taken[name] = true
		fmt.Fprintf(&text, "[tool.%s]\ncommand = [%s]\n", name, tomlString(program))
		reads := installation(cfg, program)
		if grants.FileGate() == nil {
			text.WriteString("# Observe again, for the permits that it needs here.\nfilesystem.mediated = [\".\"]\n")
		} else {
			text.WriteString("# No rule decides what it does in these.\nfilesystem.write = [\".\"]\n")
			reads = append(reads, `"."`)
		}
		if reads != nil {
			fmt.Fprintf(&text, "filesystem.read = [%s]\n", strings.Join(reads, ", "))
		}
		text.WriteString("\n")
	}
	if built != nil {
		fmt.Fprintf(&text, "# Add to the agent's filesystem lists:\n# exec = [%s]\n\n", strings.Join(built, ", "))
	}
	return text.String()
}

// installation is the folder that a program outside the system's own needs to read, if one can be told.
func installation(cfg *config.Config, program string) []string {
	folder := filepath.Dir(filepath.Dir(program))
	if filepath.Base(filepath.Dir(program)) != "bin" || sandbox.Within(program, "/usr") || folder == "/" ||
		sandbox.Within(cfg.Home, folder) || sandbox.Within(cfg.StateRoot, folder) {
		return nil
	}
	return []string{tomlString(folder)}
}
