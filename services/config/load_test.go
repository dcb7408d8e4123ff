package config_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"boxwood/services/config"
	"boxwood/services/dogwood/syntax"
)

const agent = "[agent]\ncommand = [\"true\"]\n"

// machine makes a home and a project, enters the project, and returns the folder that holds both.
func machine(t *testing.T) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, dir := range []string{"home/bin", "home/.ssh", "my projé/src", "my projé/.box"} {
		check(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("PATH", root+"/home/bin:/usr/bin:/bin")
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("XDG_DATA_HOME", "")
	t.Chdir(root + "/my projé")
	check(t, os.WriteFile("notes.txt", nil, 0o644))
	return root
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	check(t, os.WriteFile(".box/box.toml", []byte(text), 0o644))
	file, err := config.Find("")
	check(t, err)
	return config.Load(file)
}

func mustLoad(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := load(t, text)
	check(t, err)
	return c
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	root := machine(t)
	c := mustLoad(t, agent)
	equal(t, c.Name, "my-proj")
	equal(t, c.Workspace, root+"/my projé")
	equal(t, filepath.Dir(c.BoxDir), root+"/home/.local/state/boxwood/boxes")
	equal(t, c.Agent.Env, map[string]string{"HOME": root + "/home", "PATH": os.Getenv("PATH")})
	equal(t, c.Agent.Caller, "agent")
	equal(t, c.Policy, "")
	equal(t, c.Fleet, (*config.Fleet)(nil))
	equal(t, mustLoad(t, "name = \"other\"\n"+agent).BoxDir, c.BoxDir)
}

func TestEachCloneHasItsOwnState(t *testing.T) {
	text := agent + "workspace = \"..\"\nenv.CACHE = \"${BOX_DATA}/go\"\nfilesystem = {write = [\"${BOX_DATA}/go\", \"./src\", \"./node_modules\"]}"
	var boxes []*config.Config
	for range 2 {
		machine(t)
		c := mustLoad(t, text)
		equal(t, c.Agent.Env["CACHE"], c.DataDir+"/go")
		equal(t, paths(c.Agent.Filesystem.Write), []string{c.DataDir + "/go", c.Workspace + "/src"})
		equal(t, slices.Contains(c.Create, c.DataDir+"/go"), true)
		equal(t, len(c.Notes), 1)
		boxes = append(boxes, c)
	}
	equal(t, filepath.Base(boxes[0].BoxDir) == filepath.Base(boxes[1].BoxDir), false)
}

func paths(grants []config.Grant) (all []string) {
	for _, grant := range grants {
		all = append(all, grant.Path)
	}
	return all
}

func TestEveryTable(t *testing.T) {
	root := machine(t)
	t.Setenv("TERM", "vt100")
	sockets, err := os.MkdirTemp("", "s")
	check(t, err)
	defer os.RemoveAll(sockets)
	listener, err := net.Listen("unix", sockets+"/s")
	check(t, err)
	defer listener.Close()
	t.Setenv("SSH_AUTH_SOCK", sockets+"/s")
	check(t, os.Symlink(root+"/home/.ssh", root+"/home/keys"))
	text := "skip_missing = true\n" + agent + `inherit_env = ["TERM"]
env.NOTE = """a
b"""
filesystem.read = ["~/keys", "~/.ssh"]
filesystem.mediated = [".", "./src"]
filesystem.deny = ["./.env"]
[tool."git.push"]
command = ["cat", "push"]
extends = "agent"
network = {contain_egress = false, sockets = ["env://SSH_AUTH_SOCK", "env://NO_SUCH_AGENT"]}
[tool.cargo]
command = ["no-such-cargo"]
filesystem.read = ["~/.rustup"]
[mcp.local]
type = "stdio"
command = ["sh", "server.sh"]
[mcp.remote]
type = "http"
destinations = ["MCP.example.com:8443/v1/"]
[network]
inbound = [3000, "8080:80"]
[approval]
timeout = "90s"
`
	c := mustLoad(t, text)
	equal(t, c.Agent.Env["TERM"], "vt100")
	equal(t, c.Agent.Filesystem.Read, []config.Grant{{Path: root + "/home/.ssh", Written: root + "/home/keys", Dir: true}})
	equal(t, paths(c.Agent.Filesystem.Mediated), []string{c.Workspace})
	equal(t, paths(c.Agent.Filesystem.Deny), []string{c.Workspace + "/.env"})
	equal(t, len(c.Tools), 1)
	git := c.Tools[0]
	equal(t, []any{git.Caller, git.NativeEgress, len(git.Sockets)}, []any{"tool.git.push", true, 1})
	equal(t, git.Filesystem, c.Agent.Filesystem)
	equal(t, []string{git.Env["TERM"], c.Agent.Env["SSH_AUTH_SOCK"]}, []string{"vt100", ""})
	equal(t, git.Env["SSH_AUTH_SOCK"], git.Sockets[0].Path)
	equal(t, c.Servers[0].Alias, "local")
	remote := c.Servers[1].Route.Destinations[0]
	equal(t, []any{remote.Host, remote.Port, remote.Prefix}, []any{"mcp.example.com", 8443, "/v1"})
	equal(t, c.Inbound, []config.Port{{3000, 3000}, {8080, 80}})
	equal(t, c.Approval.Timeout, 90*time.Second)
	equal(t, c.Refuse("tool.git.push.network", "no").Error(), c.File+`:13: tool."git.push".network: no`)

	windows := mustLoad(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	equal(t, windows, c)
}

func TestRefusals(t *testing.T) {
	root := machine(t)
	check(t, os.Symlink(root+"/home/.ssh", "planted"))
	const files, route = agent + "[agent.filesystem]\n", agent + "[egress.a]\nsecret.ref = \"env://K\"\n"
	for _, test := range []struct {
		text      string
		line      int
		key, says string
	}{
		{"", 1, "agent.command", "missing"},
		{"[agent]\ncomand = [\"true\"]", 2, "agent.comand", "unknown key"},
		{"[agent]\nCommand = [\"true\"]", 2, "agent.Command", "command"},
		{"[agent]\ncommand = \"true\"", 2, "agent.command", "array"},
		{"[agent]\ncommand = [\"ls -l\"]", 2, "agent.command", "string of its own"},
		{"[agent]\ncommand = [\"bin/x\"]", 2, "agent.command", "absolute"},
		{"[[agent]]\ncommand = [\"true\"]", 1, "agent", "a table"},
		{agent + "[agent]", 3, "", "already"},
		{agent + "\n[extra.deep]\nx = 1", 4, "extra", "unknown key"},
		{"name = \"" + strings.Repeat("n", 33) + "\"\n" + agent, 1, "name", "32"},
		{"box_dir = \"state\"\n" + agent, 1, "box_dir", "absolute"},
		{"box_dir = \"~/a/b\"\n" + agent, 1, "box_dir", "parent"},
		{"box_dir = \"" + root + "/my projé/state\"\n" + agent, 1, "box_dir", "workspace"},
		{"policy = \"none.dw\"\n" + agent, 1, "policy", "existing"},
		{agent + "workspace = \"~\"", 3, "agent.workspace", "home"},
		{agent + "env = {A = \"\", LD_PRELOAD = \"x\"}", 3, "agent.env.LD_PRELOAD", "load code"},
		{agent + "env.https_proxy = \"x\"", 3, "agent.env.https_proxy", "set by the box"},
		{agent + "env.N = 1", 3, "agent.env.N", "quotes"},
		{agent + "env.HOME = \"" + root + "\"", 3, "agent.env.HOME", "encloses"},
		{agent + "inherit_env = [\"NODE_OPTIONS\"]", 3, "agent.inherit_env", "load code"},
		{files + "read = [\n\"/usr\",\n\"/no/such\",\n]", 6, "agent.filesystem.read", "does not exist"},
		{files + "read = [\"src\"]", 4, "agent.filesystem.read", "./"},
		{files + "read = [\"<HOME>/x\"]", 4, "agent.filesystem.read", "absolute"},
		{files + "read = [\"/usr/../etc\"]", 4, "agent.filesystem.read", ".."},
		{files + "deny = [\"./*.pem\"]", 4, "agent.filesystem.deny", "pattern"},
		{files + "read = [\"./planted\"]", 4, "agent.filesystem.read", "by a link"},
		{files + "read_file = [\"./src\"]", 4, "agent.filesystem.read_file", "folder"},
		{files + "write_file = [\"./.box/box.toml\"]", 4, "agent.filesystem.write_file", "config files"},
		{files + "list = [\"./notes.txt\"]", 4, "agent.filesystem.list", "file"},
		{files + "write = [\"~\"]", 4, "agent.filesystem.write", "PATH"},
		{agent + "[tool.x]\ncommand = [\"true\"]\nfilesystem.exec = []", 5, "tool.x.filesystem.exec", "agent only"},
		{agent + "[tool.\"a b\"]\ncommand = [\"true\"]", 3, `tool."a b"`, "label"},
		{agent + "[tool.x]\ncommand = [\"true\"]\nextends = \"tool.x\"", 5, "tool.x.extends", "itself"},
		{agent + "[data]\n\"../x\" = \"\"", 4, `data."../x"`, "relative"},
		{agent + "[tool]\ncommand = [\"true\"]", 4, "tool.command", "[tool.NAME]"},
		{agent + "[mcp.x]\ncommand = [\"true\"]", 3, "mcp.x.type", "missing"},
		{agent + "[mcp.x]\ntype = \"http\"\ncommand = [\"true\"]", 5, "mcp.x.command", "stdio"},
		{agent + "[mcp.Box]\ntype = \"stdio\"\ncommand = [\"true\"]", 3, "mcp.Box", "namespace"},
		{agent + "[mcp]\na-b = {type = 'stdio', command = ['true']}\na_b = {type = 'stdio', command = ['cat']}", 5, "mcp.a_b", "[mcp.a-b]"},
		{route + "destinations = [\"*\"]", 5, "egress.a.destinations", "every host"},
		{route + "destinations = [\"a.test:65536\"]", 5, "egress.a.destinations", "port"},
		{route + "destinations = [\"*.test\", \"a.test:443/v1\"]", 5, "egress.a.destinations", "overlaps"},
		{route + "destinations = [\"a.test\"]\nsecret.x.y = 1", 6, "egress.a.secret.x", "unknown key"},
		{route + "destinations = [\"a.test\"]\ncallers = [\"tool.gh\"]", 6, "egress.a.callers", "not a process"},
		{agent + "[egress.a]\ndestinations = [\"a.test\"]\nsecret.ref = \"hunter2\"", 5, "egress.a.secret.ref", "literal"},
		{agent + "[egress.a]\ndestinations = [\"a.test\"]\nsecret.ref = \"credsd://x\"", 5, "egress.a.secret.ref", "credsd://"},
		{agent + "[network]\ninbound = [0]", 4, "network.inbound", "port"},
		{agent + "[approval]\ntimeout = \"5\"", 4, "approval.timeout", "unit"},
		{agent + strings.Repeat("a.", 100_000) + "a = 1", 3, "", "nest"},
		{agent + "a = " + strings.Repeat("{a=", 100_000), 3, "", "nest"},
		{agent + "a = " + strings.Repeat("[", 500_000), 3, "", "nest"},
		{agent + "a = " + strings.Repeat("[", 32) + strings.Repeat("]", 32), 3, "agent.a", "unknown key"},
		{agent + "a = " + strings.Repeat("[", 33) + strings.Repeat("]", 33), 3, "", "nest"},
		{agent + `a = ["\"]", ']', """]"""", # ]` + "\n" + strings.Repeat("[", 32), 4, "", "nest"},
		{agent + "env.A = 'caf\xe9'", 1, "", "save it as UTF-8"},
		{"# a\r" + agent, 1, "", "carriage return"},
		{agent + "env.A = “a”", 3, "", "curly"},
		{agent + "env.A\u00a0= 'a'", 3, "", "plain"},
	} {
		_, err := load(t, test.text)
		refusal, ok := errors.AsType[*config.Error](err)
		if !ok || refusal.Line != test.line || test.key != "" && refusal.Key != test.key ||
			!strings.Contains(refusal.Problem, test.says) || strings.Contains(refusal.Problem, "hunter2") {
			t.Errorf("%.200q\n got: %v\nwant: line %d, key %s, with %q", test.text, err, test.line, test.key, test.says)
		}
	}
}

func TestAccentsInEitherForm(t *testing.T) {
	root := machine(t)
	c := mustLoad(t, agent+"filesystem.deny = [\""+root+"/my proje\u0301/.env\"]")
	equal(t, paths(c.Agent.Filesystem.Deny), []string{c.Workspace + "/.env"})
}

func TestSizeLimit(t *testing.T) {
	machine(t)
	full := agent + "#" + strings.Repeat("x", 1<<20-len(agent)-1)
	mustLoad(t, full)
	if _, err := load(t, full+"x"); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestLimitsJustPastTheirEdge(t *testing.T) {
	machine(t)
	each := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for want, c := range map[string]struct {
		limit int
		text  func(n int) string
	}{
		"2000 entries": {2000, func(n int) string { return agent + "filesystem.deny = [" + each(n, `"./%d",`) + "]" }},
		"2000 tables":  {2000, func(n int) string { return agent + each(n, "[tool.t%d]\ncommand = ['/bin/cat', '%[1]d']\n") }},
		"2000 destinations": {2000, func(n int) string {
			return agent + "[egress]\na = {sign = true, destinations = ['a']}\nb = {sign = true, destinations = [" + each(n-1, "'h%d',") + "]}"
		}},
		"4096 bytes": {4096, func(n int) string { return agent + "filesystem.deny = ['" + strings.Repeat("/", n-1) + "a']" }},
		"1 to 32":    {32, func(n int) string { return "name = '" + strings.Repeat("n", n) + "'\n" + agent }},
		"1 to 64": {64, func(n int) string {
			return agent + "[egress.a]\ndestinations = ['a']\nsecret = {ref = 'env://A', phantom_prefix = '" + strings.Repeat("p", n) + "'}"
		}},
		"8 MiB": {syntax.MaxFileBytes, func(n int) string {
			check(t, errors.Join(os.WriteFile(".box/policy.dw", nil, 0o644), os.Truncate(".box/policy.dw", int64(n))))
			return "policy = 'policy.dw'\n" + agent
		}},
	} {
		mustLoad(t, c.text(c.limit))
		if _, err := load(t, c.text(c.limit+1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %.300v", want, err)
		}
	}
}

func TestStringsAndCommentsMayHoldAnything(t *testing.T) {
	machine(t)
	odd := strings.Repeat("[{.", 40) + "“\u00a0#"
	for written, want := range map[string]string{
		`"\"` + odd + `"`:             `"` + odd,
		`'` + odd + `\'`:              odd + `\`,
		"\"\"\"\n\"" + odd + `\\""""`: `"` + odd + `\"`,
		"'''" + odd + "\n'''''":       odd + "\n''",
	} {
		equal(t, mustLoad(t, agent+"env.A = "+written+" # "+odd+"\nenv.B = '"+odd+"'").Agent.Env["A"], want)
	}
}

func TestLocateOutlivesAMissingTool(t *testing.T) {
	machine(t)
	want := mustLoad(t, agent).BoxDir
	if _, err := load(t, "[agent]\ncommand = [\"gone\"]"); err == nil {
		t.Fatal("loaded")
	}
	c, err := config.Locate(".box/box.toml")
	check(t, err)
	equal(t, c.BoxDir, want)
}

func TestGitDirNeedsTheRepositoryToNameTheWorktree(t *testing.T) {
	root := machine(t)
	private := root + "/main/.git/worktrees/w"
	check(t, os.MkdirAll(private, 0o755))
	check(t, os.Mkdir(root+"/main/.git/objects", 0o755))
	check(t, os.WriteFile(".git", []byte("gitdir: "+private+"\n"), 0o644))
	check(t, os.WriteFile(private+"/gitdir", []byte(root+"/other/.git\n"), 0o644))
	equal(t, mustLoad(t, agent).GitDir, root+"/my projé/.git")
	check(t, os.WriteFile(private+"/gitdir", []byte(root+"/my projé/.git\n"), 0o644))
	equal(t, mustLoad(t, agent).GitDir, root+"/main/.git")
}

// An agent can leave a box.toml in its project, and that is read before the operator has accepted it.
func FuzzLoad(f *testing.F) {
	f.Add(agent + "env.A = \"\"\"a\\\"\n\"\"\" # [\nfilesystem = {read = ['.', '~/bin'], deny = ['${BOX_DATA}/é']}")
	f.Add(agent + "[tool.a]\ncommand = ['cat']\nextends = 'agent'\n[mcp.b]\ntype = 'http'\ndestinations = ['*.a.test:1/*/b']\nsecret.ref = 'env://A'")
	f.Add(agent + "[egress.a]\ndestinations = ['[::1]']\nfields.n = {type = 'long', json = 'a.b'}\nsecret.oauth.grant = 'refresh_token'")
	f.Add(agent + "[[telemetry.a]]\nkind = 'file'\n[history]\nmax_age = '1d'\n[network]\ninbound = [1, '2:3']\n[tunnel.a]\ndestination = 'a:1'")
	f.Fuzz(func(t *testing.T, text string) {
		machine(t)
		_, err := load(t, text)
		if refusal, ok := errors.AsType[*config.Error](err); err != nil && (!ok || refusal.Line < 1 || refusal.Line > 1+strings.Count(text, "\n")) {
			t.Errorf("the refusal names no line of the file: %v", err)
		}
	})
}
