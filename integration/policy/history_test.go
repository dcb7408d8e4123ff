package policy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"boxwood/integration/boxtest"
)

func postLimit(n int) string {
	return boxtest.PermitAll + fmt.Sprintf(`@id("cap") @description("Slow down.")
forbid (principal, action == Box::Action::"http:request", resource)
when { rate_limit(%d, 10m, Box::Action::"http:request"::response{ output.status: 200 }) };`, n)
}

func TestExplainAndDiff(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, postLimit(3))
	var served atomic.Int64
	origin := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	b.CLI("policy", "explain").Want(1, "nothing has been refused")
	b.Sh("for i in 1 2 3 4 5; do curl -si -X POST "+origin.URL+"/post; done").Want(0, "[policy: cap]: Slow down. (retry in ")
	if served.Load() != 3 {
		t.Fatalf("%d requests were served", served.Load())
	}

	// The rules of the time explain a record, whatever the file says now.
	b.SetPolicy(postLimit(4))
	text := b.CLI("policy", "explain").Want(0, "deny (cap)", "It lifts after ", "forbid cap (policy.dw:3) applies").Stdout
	if strings.Count(text, "/post: status 200") != 3 {
		t.Errorf("want the three posts that counted in\n%s", text)
	}
	var refusal struct {
		Seq   uint64
		Rules []struct{ Events []struct{ Seq uint64 } }
	}
	boxtest.Must(t, json.Unmarshal([]byte(b.CLI("policy", "explain", "--json").Want(0).Stdout), &refusal))
	b.CLI("policy", "explain", strconv.FormatUint(refusal.Seq, 10)).Want(0, text)
	b.CLI("policy", "explain", strconv.FormatUint(refusal.Seq, 10), "--json").Want(0, `"verdict"`)
	b.CLI("policy", "explain", "shell:exec ls --json").Want(0, "shell:exec ls --json\npermit (all)")
	b.CLI("policy", "explain", "999999").Want(1, "no decision")
	b.CLI("policy", "explain", "http:request", "POST", origin.URL).Want(0, "permit (all)", "does not apply, given the history", "status 200")
	b.Write("old.dw", postLimit(3))
	b.CLI("policy", "explain", "--policy", "old.dw", "http:request", "GET", origin.URL).Want(0, "deny (cap)", "It lifts after ")

	b.CLI("policy", "diff", "old.dw").Want(0, "0 of ")
	b.CLI("policy", "diff", b.Policy).Want(0, "deny (cap) -> permit (all)", "1 of ")
	b.Write("strict.dw", postLimit(1))
	b.CLI("policy", "diff", "strict.dw").Want(0, "(2 times)", "permit (all) -> deny (cap)", "2 of ")
}

func TestNeverAfterLastsForTheRun(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("taint") forbid (principal, action == Box::Action::"http:request", resource)
		when { never_after_reading(run, "./customer-data/*", ["model.example"]) };`)
	var served atomic.Int64
	origin := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	b.Write("customer-data/2030/people.csv", "ada\n")
	get := "curl -s " + origin.URL + ";"
	for run := range int64(2) {
		b.Sh("ls -R customer-data;"+get+"cat customer-data/*/*;"+get).Want(0, "ada", "[policy: taint]")
		if served.Load() != run+1 {
			t.Fatalf("after run %d, %d requests were served", run+1, served.Load())
		}
	}
	b.CLI("policy", "explain").Want(0, "people.csv: done")
}

func TestGenerateSchemaListsAServersTools(t *testing.T) {
	t.Parallel()
	server, node := boxtest.Tool(t, "mcp-server-filesystem"), boxtest.Program(t, "node")
	b := boxtest.New(t, `forbid (principal, action == my_files::Action::"write_file", resource) when { context.input.pth == "a" };`)
	b.Configure(fmt.Sprintf("command = [\"bash\"]\n[mcp.my-files]\ntype = \"stdio\"\ncommand = [%q, %q, \"<WORKSPACE>\"]\nfilesystem.read = [%q, \".\"]",
		node, server, os.Getenv("BOXWOOD_TOOLS")))
	b.CLI("policy", "check").Want(0, "checked when the server first starts")
	b.CLI("policy", "generate-schema", "--output-dir", "schema").Want(0)
	if schema := b.Read("schema/actions.cedarschema"); !strings.Contains(schema, "namespace my_files") || !strings.Contains(schema, "type write_fileInput = {\n\t\tcontent: String,\n\t\tpath: String\n") {
		t.Errorf("got\n%s", schema)
	}
	b.CLI("policy", "check").Want(1, "pth")
}

func TestObserveThenSuggest(t *testing.T) {
	t.Parallel()
	const forbid = `@id("no_env") forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path == "./.env" };` + "\n"
	b := boxtest.New(t, forbid)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
	for _, name := range []string{".env", "private", "odd \"*\x1b name", "src/1", "src/2", "src/3", "src/4", "src/5", "src/6", "src/7", "src/8", "src/9"} {
		b.Write(name, "text of "+name+"\n")
	}
	git := boxtest.Program(t, "git")
	work := "cat src/* odd*; echo made > out; curl -s " + origin.URL + "/v1/x"
	b.CLI("policy", "suggest").Want(0, "Nothing has been observed")
	observed := b.CLI("run", "--observe", "--", "-c", "cat .env; git status; "+work).Want(0, "[policy: no_env]", "text of src/9", "served")
	if strings.Contains(observed.Stdout, "text of .env") {
		t.Fatal("observing lifted a forbid")
	}

	suggested := b.CLI("policy", "suggest").Want(0, `like "./src/*"`, `context.input.arg1 == "status"`, "// [tool.git]").Stdout
	if strings.Contains(suggested, "\x1b") || strings.Contains(suggested, ".env") {
		t.Errorf("the suggestion for %s holds an escape or a forbidden file:\n%q", git, suggested)
	}
	b.SetPolicy(forbid + suggested)
	b.CLI("policy", "diff", b.Policy).Want(0, "0 of ")
	if result := b.Sh(work).Want(0, "text of src/9", "served"); strings.Contains(result.Stderr, "policy denied") {
		t.Errorf("the observed work is refused: %v", result)
	}
	b.Sh("cat private; echo x > src/1; curl -s "+origin.URL+"/v1/y; rm out").Want(126, "on '~/project/private' [default-deny]", "on '~/project/src/1'", "/v1/y' [default-deny]")
	if again := b.CLI("policy", "suggest").Want(0).Stdout; strings.Contains(again, "permit (") {
		t.Errorf("permits are suggested twice:\n%s", again)
	}

	_, tables, _ := strings.Cut(suggested, "without the slashes:\n")
	b.Sh("git status").Want(126)
	b.Configure(`command = ["bash"]` + strings.NewReplacer("// ", "", "//", "").Replace(tables))
	b.CLI("run", "--observe", "--", "-c", "git init -q . && git status").Want(0, "No commits yet")
}
