package files

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/integration/boxtest"
	"boxwood/integration/mockmodel"
)

// programBox has real programs as tools on a mediated workspace.
func programBox(t *testing.T, more string, names ...string) *boxtest.Box {
	t.Helper()
	t.Parallel()
	boxtest.NeedGate(t)
	b, config := boxtest.New(t, boxtest.PermitAll+boxtest.NoRequestAfterCustomerData), `command = ["bash"]`
	for _, name := range names {
		config += tool(name, boxtest.Program(t, name), more)
	}
	b.Configure(config)
	return b
}

func TestGit(t *testing.T) {
	b := programBox(t, "", "git")
	b.Sh(`set -e
		git init -q -b main . && git config user.name a && git config user.email a@example.test
		for n in 1 2 3; do echo $n >f$n; git add -A; git commit -qm $n; done
		git checkout -qb side HEAD~2; echo x >x; git add -A; git commit -qm x
		git rebase -q main; git gc -q; git fsck
		echo 9 >f1; git status --short; git log --format=%s | tr -d '\n'`).Want(0, " M f1\nx321")
}

func TestNpmTest(t *testing.T) {
	b := programBox(t, "", "npm")
	b.Write("package.json", `{"scripts": {"test": "node test.js"}}`)
	b.Write("node_modules/double/index.js", "module.exports = n => 2 * n")
	b.Write("test.js", `require("fs").writeFileSync("result", String(require("double")(21)))`)
	if b.Sh("npm test").Want(0); b.Read("result") != "42" {
		t.Error(b.Read("result"))
	}
}

func TestGoBuildAndRun(t *testing.T) {
	boxtest.Tool(t, "node_modules") // It shares the build cache, so it runs only with the other real programs.
	out, err := exec.Command(boxtest.Program(t, "go"), "env", "GOROOT", "GOCACHE").Output()
	boxtest.Must(t, err)
	root, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	boxtest.Must(t, os.MkdirAll(cache, 0o755))
	t.Parallel()
	boxtest.NeedGate(t)
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(`command = ["bash"]` + tool("go", root+"/bin/go", fmt.Sprintf(
		"read = [%q, %q]\nwrite = [%[2]q]\n[tool.go.env]\nGOCACHE = %[2]q\nCGO_ENABLED = \"0\"\nGOFLAGS = \"-trimpath\"", root, cache)))
	b.Write("go.mod", "module hello\n\ngo 1.21\n")
	b.Write("main.go", `package main; func main() { println("built inside") }`)
	b.Sh(root+"/bin/go build -o out . && "+root+"/bin/go run -exec ./out .").Want(0, "built inside")
}

func TestSQLiteInWALMode(t *testing.T) {
	programBox(t, "", "sqlite3").Sh(`
		sqlite3 db 'pragma journal_mode=wal; create table t(n)'
		for writer in 1 2 3; do seq 30 | sed 's/.*/insert into t values(&);/' | sqlite3 -cmd '.timeout 60000' db & done; wait
		sqlite3 db 'select count(*) from t; pragma integrity_check'`).Want(0, "wal\n90\nok\n")
}

// counted serves requests, and counts them.
func counted(b *boxtest.Box) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	return b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) })).URL, requests
}

// wantTaint runs a read of customer data between two requests.
func wantTaint(t *testing.T, b *boxtest.Box, read string) {
	t.Helper()
	b.Write("customer-data/x", "Ada's address")
	url, requests := counted(b)
	b.Sh(fmt.Sprintf("curl -s %[1]s; %s; curl -s %[1]s", url, read)).Want(0, "Ada's address", "[policy: tainted]")
	if requests.Load() != 1 {
		t.Errorf("the server saw %d requests", requests.Load())
	}
}

func TestAReadByNodeStopsTheNextRequest(t *testing.T) {
	wantTaint(t, programBox(t, "", "node"), `node -p 'fs.readFileSync("customer-data/x", "utf8")'`)
}

func TestAReadByAnMCPServerStopsTheNextRequest(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	b, self := boxtest.New(t, boxtest.PermitAll+boxtest.NoRequestAfterCustomerData), boxtest.Self(t)
	b.Configure(fmt.Sprintf(`command = [%q]
[mcp.files]
type = "stdio"
command = [%q, %q, "<WORKSPACE>"]
filesystem.read = [%q]
filesystem.mediated = ["<WORKSPACE>"]`, self, boxtest.Program(t, "node"), boxtest.Tool(t, "mcp-server-filesystem"), boxtest.Tool(t, "node_modules")))
	b.Write("customer-data/x", "Ada's address")
	url, requests := counted(b)
	b.Run("read-by-mcp", url, "node", b.Path("customer-data/x")).Want(0, "before 200", "Ada's address", "after 403")
	if requests.Load() != 1 || !slices.Contains(decisions(b), decision{"read_content", "~/project/customer-data/x", "permit", "mcp.files"}) {
		t.Errorf("the server saw %d requests, after %v", requests.Load(), decisions(b))
	}
}

func init() {
	programs["read-by-mcp"] = func(args []string) error {
		get := func(when string) {
			if reply, err := http.Get(args[0]); err == nil {
				fmt.Println(when, reply.StatusCode, reply.Body.Close())
			}
		}
		get("before")
		defer get("after")
		server, err := client.NewStdioMCPClient(args[1], nil)
		if err != nil {
			return err
		}
		defer server.Close()
		ctx := context.Background()
		if err := errors.Join(errOf(server.Initialize(ctx, mcp.InitializeRequest{})), errOf(server.ListTools(ctx, mcp.ListToolsRequest{}))); err != nil {
			return err
		}
		result, err := server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "read_text_file", Arguments: map[string]any{"path": args[2]}}})
		fmt.Println(result)
		return err
	}
}

// agentBox runs a real agent whose own process sees the workspace through the gate.
func agentBox(t *testing.T, agent mockmodel.Agent, steps func(b *boxtest.Box, url string) []mockmodel.Step) (*boxtest.Box, []string) {
	t.Helper()
	t.Parallel()
	boxtest.NeedGate(t)
	b, model := boxtest.New(t, ""), &mockmodel.Model{}
	b.Write("notes.txt", "hello\n")
	b.Write(".env", "TOKEN=hunter2\n")
	b.Write("customer-data/x", "Ada's address\n")
	url, _ := counted(b)
	model.Steps = steps(b, url+"/upload")
	agent(b, model, `mediated = ["<WORKSPACE>"]`)
	b.SetPolicy(boxtest.PermitAll + forbid("no_env", "fs:read", `context.input.path == "~/project/.env"`) +
		strings.Replace(boxtest.NoRequestAfterCustomerData, "when temporal", `when { context.input.path == "/upload" } when temporal`, 1))
	b.Run().Want(0, mockmodel.Done)
	results := model.Results()
	if len(results) != len(model.Steps) || strings.Contains(strings.Join(results, ""), "hunter2") ||
		b.Read("notes.txt") != "edited\n" || b.Read("src/new.txt") != "made\n" ||
		!slices.Contains(decisions(b), decision{"read_content", "~/project/.env", "deny", "agent"}) {
		t.Fatalf("the agent reported %q", results)
	}
	return b, results
}

func TestClaudeCodesOwnTools(t *testing.T) {
	_, results := agentBox(t, mockmodel.Claude, func(b *boxtest.Box, url string) []mockmodel.Step {
		on := func(tool, path string, more ...string) mockmodel.Step {
			input := map[string]string{"file_path": b.Path(path)}
			for i := 0; i < len(more); i += 2 {
				input[more[i]] = more[i+1]
			}
			return mockmodel.Step{Tool: tool, Input: input}
		}
		post := mockmodel.Bash("curl -s -w 'status %{http_code}' " + url)
		return []mockmodel.Step{
			on("Read", "notes.txt"), on("Edit", "notes.txt", "old_string", "hello", "new_string", "edited"),
			on("Write", "src/new.txt", "content", "made\n"), on("Read", ".env"),
			post, on("Read", "customer-data/x"), post,
		}
	})
	for i, want := range map[int]string{0: "hello", 3: "EACCES", 4: "status 200", 5: "Ada's address", 6: "[policy: tainted]"} {
		if !strings.Contains(results[i], want) {
			t.Errorf("step %d gave %q, want %q", i, results[i], want)
		}
	}
}

func TestCodexAppliesPatches(t *testing.T) {
	b, _ := agentBox(t, mockmodel.Codex, func(*boxtest.Box, string) []mockmodel.Step {
		patch := func(body string) mockmodel.Step {
			return mockmodel.CodexExec("apply_patch <<'EOF'\n*** Begin Patch\n" + body + "\n*** End Patch\nEOF")
		}
		return []mockmodel.Step{
			patch("*** Update File: notes.txt\n@@\n-hello\n+edited\n*** Add File: src/new.txt\n+made"),
			patch("*** Update File: .env\n@@\n+ADDED=1"),
		}
	})
	if strings.Contains(b.Read(".env"), "ADDED") {
		t.Error("the patch reached .env")
	}
}

func TestOnlyAJudgedIndexTakesThePlaceOfGits(t *testing.T) {
	b := programBox(t, "", "git")
	b.SetPolicy(boxtest.PermitAll + forbid("index", "fs:write fs:move", `context.input.path like "*/.git/index" && !context.input.git_tracking`))
	b.Sh(`git init -q . && mkdir QQ && touch QQ/x && git add -A
		sed s,QQ/x,../x, .git/index >.git/index.lock; mv .git/index.lock .git/index; git ls-files
		cp .git/index .git/index.lock; exec 3<>.git/index.lock; mv .git/index.lock .git/index; echo spoilt >&3; exec 3>&-; git ls-files`).
		Want(0, "QQ/x\nQQ/x\n", "[policy: index]")
}
