// Package policy tests the `box policy` commands, and rules on history in real boxes.
package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// box runs the box command in a folder that has no box.toml.
func box(b *boxtest.Box, args ...string) boxtest.Result {
	b.T.Helper()
	return boxtest.Start(b.T, b.Command("box", args...)).Wait()
}

func glob(t *testing.T, parts ...string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(parts...))
	if err != nil || len(found) == 0 {
		t.Fatalf("nothing is at %s (%v)", filepath.Join(parts...), err)
	}
	return found
}

// replayArguments gives a case's own files, or else the shared ones.
func replayArguments(t *testing.T, corpus, dir string) []string {
	args := []string{"policy", "replay"}
	for _, policy := range glob(t, dir, "policy_*.dw") {
		args = append(args, "--policy", policy)
	}
	for flag, choices := range map[string][]string{
		"--schema":       {filepath.Join(dir, "schema.cedarschema"), filepath.Join(corpus, "standin.cedarschema")},
		"--event-schema": {filepath.Join(dir, "event.dwschema"), filepath.Join(corpus, "unpinned.dwschema")},
		"--macros":       {filepath.Join(dir, "macros.dw")},
	} {
		for _, file := range choices {
			if _, err := os.Stat(file); err == nil {
				args = append(args, flag, file)
				break
			}
		}
	}
	return args
}

func TestDogwoodCorpus(t *testing.T) {
	corpus := boxtest.Shared(t, "data/dogwood")
	b := boxtest.New(t, "")
	for _, trace := range glob(t, corpus, "*", "*", "trace_*.log") {
		dir, name := filepath.Split(trace)
		want := b.Read(filepath.Join(dir, strings.NewReplacer("trace_", "expected_", ".log", ".out").Replace(name)))
		got := box(b, append(replayArguments(t, corpus, dir), "--no-validate", trace)...).Want(0).Stdout
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(want), " ") {
			t.Errorf("%s: got\n%swant\n%s", trace, got, want)
		}
	}
	for _, dir := range glob(t, corpus, "failing", "*") {
		box(b, append(replayArguments(t, corpus, dir), os.DevNull)...).Want(1, "policy_1.dw:", " ^\n")
	}
}

func TestEveryPolicyOfStrandsBoxLoads(t *testing.T) {
	b := boxtest.New(t, "")
	for _, policy := range glob(t, boxtest.Shared(t, "data/box"), "*", "*.dw") {
		box(b, "policy", "check", policy).Want(0, "0 warnings")
	}
}

// Strands Box's policies are valid under its own schema and under the generated one.
func TestGeneratedSchemaCoversStrandsBoxs(t *testing.T) {
	data := boxtest.Shared(t, "data/box")
	b := boxtest.New(t, "")
	b.CLI("policy", "generate-schema", "--output-dir", b.Path("schema")).Want(0)
	for _, policy := range glob(t, data, "*", "*.dw") {
		for _, dir := range []string{b.Path("schema"), filepath.Join(data, "schema")} {
			box(b, "policy", "replay", "--policy", policy, "--schema", filepath.Join(dir, "actions.cedarschema"),
				"--event-schema", filepath.Join(dir, "events.dwschema"), os.DevNull).Want(0)
		}
	}
}
