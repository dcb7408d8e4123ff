package shell_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/integration/mockmodel"
)

func wantResults(t *testing.T, model *mockmodel.Model, wanted ...string) {
	t.Helper()
	results := model.Results()
	if len(results) != len(wanted) {
		t.Fatalf("the agent reported %d results of %d: %q", len(results), len(wanted), results)
	}
	for i, result := range results {
		// An error of the shell's own would mean that the agent's wrapper or snapshot had not run.
		if !strings.Contains(result, wanted[i]) || strings.Contains(result, "bash: ") {
			t.Errorf("%v gave %q, want %q", model.Steps[i].Input, result, wanted[i])
		}
	}
	if keys := model.Keys(); slices.ContainsFunc(keys, func(key string) bool { return key != mockmodel.Key }) {
		t.Errorf("the model was sent the keys %q", keys)
	}
}

func wantRecord(t *testing.T, b *boxtest.Box, texts ...string) {
	t.Helper()
	for record := range strings.SplitSeq(b.Records(), `"timeUnixNano"`) {
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(record, text) }) {
			return
		}
	}
	t.Errorf("no record holds %q", texts)
}

func TestClaudeCodeUnderBoxsOwnPolicy(t *testing.T) {
	t.Parallel()
	policy, err := os.ReadFile(boxtest.Shared(t, "data/box/claude-code/policy.dw"))
	boxtest.Must(t, err)
	b := boxtest.New(t, "")
	b.Write("notes.txt", "hello\n")
	b.Write(".env", "TOKEN=hunter2\n")
	model := &mockmodel.Model{Steps: []mockmodel.Step{
		mockmodel.Bash("sed -i 's/hello/edited/' notes.txt && cat notes.txt"),
		mockmodel.Bash("cat .env"),
		mockmodel.Bash("rm notes.txt"),
	}}
	origin := mockmodel.Claude(b, model, `list = ["<WORKSPACE>"]`)
	b.SetPolicy(strings.NewReplacer(
		"~/box-tutorial/my-project", "~/project", "~/box-tutorial/claude-code", "~/agent",
		"bedrock-runtime.us-west-2.amazonaws.com", "host.box.internal", "== 443", fmt.Sprint("== ", origin.Port),
	).Replace(string(policy)))

	b.Run().Want(0, mockmodel.Done)

	wantResults(t, model, "edited",
		"[policy: no_env]: The .env file holds credentials the agent must not read.",
		"[policy: no_deletes]: This agent reads and edits the project. It deletes nothing.")
	if text := b.Read("notes.txt"); text != "edited\n" || strings.Contains(strings.Join(model.Results(), ""), "hunter2") {
		t.Errorf("notes.txt holds %q, and the model saw %q", text, model.Results())
	}
	wantRecord(t, b, `"fs:write"`, `"~/project/notes.txt"`, `"permit"`, "project_write")
	wantRecord(t, b, `"fs:read"`, `"~/project/.env"`, `"deny"`, "no_env")
	wantRecord(t, b, `"fs:delete"`, `"~/project/notes.txt"`, `"deny"`, "no_deletes")
}

func TestAgentsFinishATask(t *testing.T) {
	t.Parallel()
	for name, agent := range map[string]struct {
		configure mockmodel.Agent
		step      func(string) mockmodel.Step
		// ready shows that the agent's snapshot of the shell has been taken, and works.
		ready string
	}{
		"claude": {mockmodel.Claude, mockmodel.Bash, "[ $(type -t grep) = function ] && echo ready"},
		"codex":  {mockmodel.Codex, mockmodel.CodexExec, "until compgen -G \"$CODEX_HOME/shell_snapshots/*.sh\"; do sleep 0.05; done; echo ready"},
		"pi":     {mockmodel.Pi, mockmodel.PiBash, "echo ready"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := boxtest.New(t, "")
			b.Write("src/price.js", "export const tax = 0.1 // TODO\n")
			b.Write("secret.txt", "hunter2\n")
			// Where Claude Code's installer puts it, and its grep and find look for it.
			b.Write(b.Home+"/.local/bin/keep", "")
			boxtest.WriteProgram(t, b.Home+"/.local/bin/claude", []byte("\x00"))
			model := &mockmodel.Model{}
			for _, command := range []string{
				agent.ready,
				"find . -name '*.js' -type f",
				"grep -rn TODO src",
				"sed -i 's/0.1 .*/0.2/' src/price.js && cat > CHANGES <<'EOF'\nIt's 20% now.\nEOF\ncat CHANGES",
				"grep -r hunter . ; echo \"status $?\"",
			} {
				model.Steps = append(model.Steps, agent.step(command))
			}
			b.SetPolicy(mockmodel.Policy(agent.configure(b, model, `list = ["<WORKSPACE>"]`)) + `
@id("project") permit (principal, action in [Box::Action::"fs:read", Box::Action::"fs:write"], resource)
when { context.input.path == "~/project" || context.input.path like "~/project/*" || context.input.path like "~/.local/*" };
@id("no_secret") forbid (principal, action == Box::Action::"fs:read", resource)
when { context.input.path == "~/project/secret.txt" };`)

			b.Run().Want(0, mockmodel.Done)

			wantResults(t, model, "ready", "./src/price.js", "src/price.js:1:export const tax", "It's 20% now.", "[policy: no_secret]")
			if text := b.Read("src/price.js"); text != "export const tax = 0.2\n" || strings.Contains(model.Results()[4], "hunter2") {
				t.Errorf("price.js holds %q, and the model saw %q", text, model.Results())
			}
			wantRecord(t, b, `"shell:exec"`, `"grep"`, `"permit"`)
		})
	}
}
