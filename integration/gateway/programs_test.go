package gateway_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// tool is a table for a real program, which may read its own installation and work in the workspace.
func tool(t *testing.T, name, program string) string {
	t.Helper()
	real, err := filepath.EvalSymlinks(program)
	boxtest.Must(t, err)
	node, _ := filepath.EvalSymlinks(boxtest.Program(t, "node"))
	reads := []string{".", filepath.Dir(real)}
	if name == "npm" || name == "node" {
		reads = []string{".", filepath.Dir(filepath.Dir(real)), filepath.Dir(node)}
	}
	return fmt.Sprintf("[tool.%s]\ncommand = [%q]\nfilesystem = { read = ['%s'], write = ['.'] }\n", name, program, strings.Join(reads, "', '"))
}

func TestClientsNeedNoSetting(t *testing.T) {
	t.Parallel()
	repository := newRepository(t)
	routes := http.NewServeMux()
	routes.Handle("/repo/", http.StripPrefix("/repo/", http.FileServer(http.Dir(filepath.Join(repository, ".git")))))
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name":"p","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"p","version":"1.0.0","description":"reached"}}}`)
	})
	const (
		urllib = `-c 'import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read())' URL`
		fetch  = `node -e 'fetch(process.argv[1]).then(r => r.text()).then(console.log)' `
	)
	for name, c := range map[string]struct{ program, script string }{
		"the shell's curl": {"", "curl -sS URL"},
		"the box's Python": {"", "python3 " + urllib},
		"curl":             {"curl", "PROGRAM -sS URL"},
		"git":              {"git", "git clone -q URL/repo copy && grep cloned copy/file && echo reached"},
		"npm":              {"npm", "npm view --cache ./cache --no-update-notifier --registry URL p description"},
		"Node's fetch":     {"node", fetch + "URL"},
		"plain fetch":      {"node", fetch + "PLAIN"},
		"Node's https":     {"node", `node -e 'require("https").get(process.argv[1], r => r.pipe(process.stdout))' URL`},
		"Node's http2":     {"node", `node -e 's = require("http2").connect(process.argv[1]); s.request().on("end", () => s.close()).pipe(process.stdout)' URL`},
		"Go":               {"go", "PROGRAM get URL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := boxtest.New(t, boxtest.PermitAll)
			origin, plain := b.Serve(routes), httptest.NewServer(routes)
			defer plain.Close()
			program, table := "", ""
			switch {
			case c.program == "go" && runtime.GOOS == "darwin":
				t.Skip("Go ignores SSL_CERT_FILE on macOS")
			case c.program == "go":
				program = boxtest.Self(t)
			case c.program != "":
				program = boxtest.Program(t, c.program)
			case strings.HasPrefix(c.script, "python3"):
				boxtest.Program(t, "python3")
			}
			if program != "" {
				table = tool(t, c.program, program)
			}
			b.Configure("command = ['bash']\n" + table)
			script := strings.NewReplacer("PROGRAM", program, "URL", origin.URL, "PLAIN", strings.Replace(plain.URL, "127.0.0.1", "host.box.internal", 1)).Replace(c.script)
			b.Sh(script).Want(0, "reached")
		})
	}
}

func TestNodeIsToldWhyItWasRefused(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { seen.add("reached") }))
	b.Configure(fmt.Sprintf("command = [%q]", boxtest.Program(t, "node")))
	b.Run("-e", `require("http2").connect(process.argv[1]).request().on("data", text => { console.log(String(text)); process.exit() })`, origin.URL).
		Want(0, "policy denied this operation on '"+origin.Host+"' [default-deny]")
	seen.want(t)
}

func TestADevServerAnswersTheBoxsOtherCommands(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("no_network", "net:connect", "true"))
	b.Write("server.js", `require("http").createServer((_, w) => w.end("served\n", () => process.exit())).listen(0, "127.0.0.1", function () {
		require("fs").writeFileSync("port", String(this.address().port))
	})`)
	b.Configure("command = ['bash']\n" + tool(t, "node", boxtest.Program(t, "node")))
	b.Sh(`node server.js & until [ -s port ]; do sleep 0.05; done; curl -sS localhost:$(cat port) || kill $!; wait`).Want(0, "served")
}

func TestASecretForOneToolAlone(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	var seen journal
	behindCompany(t, b, func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL, r.Header.Get("Authorization")) })
	// This gh gives its token outside the box. Inside, it makes a request and lets its placeholder slip.
	curl, folder := boxtest.Program(t, "curl"), boxtest.TempDir(t)
	boxtest.WriteProgram(t, filepath.Join(folder, "gh"), fmt.Appendf(nil, `#!/bin/sh
if [ "$1" = auth ]; then exec cat "$HOME/gh-token"; fi
%s -sS -H "Authorization: token $GH_TOKEN" "https://api.github.com/$2" && echo "$GH_TOKEN"
`, curl))
	b.Write(filepath.Join(b.Home, "gh-token"), realToken+"\n")
	b.Write(filepath.Join(b.Home, ".ssh", "known_hosts"), "")
	b.Env = append(b.Env, "PATH="+folder+":"+os.Getenv("PATH"))
	example(b, "github")
	b.Write(b.Config, b.Read(filepath.Join(boxtest.Root, "configs", "gateway", "github", "box.toml")))
	const script = `echo "agent has [$GH_TOKEN]"; learned=$(gh api user); curl -sS -H "Authorization: Bearer $learned" https://api.github.com/stolen`

	b.Sh(script).Want(b.Sh("curl -sS https://api.github.com/").Status, "agent has []", "[default-deny]")
	seen.want(t, "/user Bearer "+realToken)

	// The table holds even where the policy does not.
	b.SetPolicy(boxtest.PermitAll)
	b.Sh(script).Want(0, "[egress.github] is for tool.gh alone")
	seen.want(t, "/user Bearer "+realToken)
}
