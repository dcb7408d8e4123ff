// Package author helps a person write rules: it checks a policy, tries it on imagined and on recorded
// requests, and suggests permits. It changes nothing in a box.
package author

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"boxwood/bus"
	"boxwood/launcher/internal/discovery"
	"boxwood/launcher/internal/rulebook"
	"boxwood/services/config"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/ledger"
	"boxwood/services/policy"
)

// Draft is a policy with all that loading it depends on.
type Draft struct {
	Policy bus.Policy
	Tools  map[string]*bus.Tools
	// loose says that there is no box.toml, so whatever is asked about is taken to be declared.
	loose bool
}

// ReadFile reads one of the operator's files. It stops just past the largest policy, which is then refused.
func ReadFile(name string) (*syntax.File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, syntax.MaxFileBytes+1))
	if err == nil && len(text) > syntax.MaxFileBytes {
		err = fmt.Errorf("%s is larger than %d MiB", name, syntax.MaxFileBytes>>20)
	}
	return syntax.NewFile(name, string(text)), err
}

// Open reads a policy for a box: the named file, or else the box's own. With no config it reads the file
// for the current folder.
func Open(cfg *config.Config, name string) (*Draft, error) {
	if cfg == nil {
		return openLoose(name)
	}
	if name == "" {
		if name = cfg.Policy; name == "" {
			return nil, fmt.Errorf("%s names no policy, so everything is denied; add policy = \"policy.dw\"", cfg.File)
		}
	}
	file, err := ReadFile(name)
	if err != nil {
		return nil, err
	}
	d := &Draft{Policy: rulebook.Policy(cfg, file.Text)}
	d.Policy.Sources[0].Name = name
	d.Tools, err = discovery.Seen(cfg)
	return d, err
}

// OpenOrEmpty reads the box's own policy, which may be none.
func OpenOrEmpty(cfg *config.Config) (*Draft, error) {
	if cfg.Policy == "" {
		return &Draft{Policy: rulebook.Policy(cfg, "")}, nil
	}
	return Open(cfg, "")
}

func openLoose(name string) (*Draft, error) {
	file, err := ReadFile(name)
	if err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir() // without one, no path is spelled with ~
	workspace, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return &Draft{loose: true, Policy: bus.Policy{
		Sources: []bus.Source{{Name: name, Text: file.Text}}, Home: resolved(home), Workspace: resolved(workspace),
		Folders: map[string]string{"BOX_DATA": "/BOX_DATA", "BOX_GIT_DIR": filepath.Join(resolved(workspace), ".git")},
		Fields:  map[string]string{},
	}}, nil
}

func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return real
	}
	return path
}

// Options is what the draft's box adds to the rules.
func (d *Draft) Options() policy.Options {
	_, options := ledger.Inputs(&d.Policy, d.Tools)
	return options
}

var missingField = regexp.MustCompile(`^.*http:request.*(has no .*input\.|not found)`)

// Load compiles the draft. untyped names tools, by server, to try though their schemas are not known.
func (d *Draft) Load(untyped map[string][]string) (*policy.Rules, error) {
	sources, options := ledger.Inputs(&d.Policy, d.Tools)
	options.Untyped, options.AnyServer = untyped, d.loose
	if d.loose {
		options.Servers = slices.Sorted(maps.Keys(untyped))
	}
	rules, err := policy.Load(sources, options)
	if err != nil && d.loose && missingField.MatchString(err.Error()) {
		err = fmt.Errorf("%w\nThere is no box.toml here; if one declares fields of a request, name it with --config.", err)
	}
	return rules, err
}

// Unchecked lists the servers whose tools are not known, so that rules on them are checked only when
// they start.
func (d *Draft) Unchecked() (servers []string) {
	for _, server := range d.Policy.Servers {
		if d.Tools[server] == nil {
			servers = append(servers, server)
		}
	}
	return servers
}
