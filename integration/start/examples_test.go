package start_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/config"
)

// TestBoxsOwnExamplesLoad fills in each example's paths, makes what they name, and changes nothing else.
func TestBoxsOwnExamplesLoad(t *testing.T) {
	examples, err := filepath.Glob(boxtest.Shared(t, "data/box/*/box.toml"))
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, example := range examples {
		t.Run(filepath.Base(filepath.Dir(example)), func(t *testing.T) {
			b := boxtest.New(t, "")
			b.SetPolicy(b.Read(filepath.Join(filepath.Dir(example), "policy.dw")))
			text := strings.NewReplacer("<HOME>", b.Home, "<VERSION>", "1", "/opt/homebrew", b.Home+"/homebrew").Replace(b.Read(example))
			b.Write(b.Config, text)
			for _, quoted := range regexp.MustCompile(`"(?:~|`+regexp.QuoteMeta(b.Home)+`)(/[^"]*)"`).FindAllStringSubmatch(text, -1) {
				path := b.Home + quoted[1]
				boxtest.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
				if strings.Contains(path, "bin/") || filepath.Ext(path) != "" {
					boxtest.WriteProgram(t, path, []byte("#!/bin/sh\n"))
				} else {
					boxtest.Must(t, os.MkdirAll(path, 0o700))
				}
			}
			t.Setenv("HOME", b.Home)
			cfg, err := config.Load(b.Config)
			boxtest.Must(t, err)
			if len(cfg.Agent.Filesystem.List) != 1 || cfg.Egress[0].Secret.Variable != "AWS_BEARER_TOKEN_BEDROCK" {
				t.Errorf("loaded as %+v", cfg)
			}
			b.CLI("policy", "check").Want(0)
		})
	}
}

func TestConfigPagesExampleRuns(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	example := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(p.Read(filepath.Join(boxtest.Root, "docs/config.md")))[1]
	p.Write(p.Home+"/box/box.toml", example)
	p.Write(p.Home+"/box/policy.dw", boxtest.PermitAll)
	p.Env = append(p.Env, "GITHUB_TOKEN=token")
	p.box("run", "--config", "../box/box.toml", "--", "-c", "git log --format=%s").Want(0, "first")
}
