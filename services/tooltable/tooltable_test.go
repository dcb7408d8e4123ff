package tooltable

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	tables := Tables{
		Agent:   Table{Caller: "agent", Workspace: "/w"},
		Scratch: "/tmp", HostTmp: []string{"/tmp/host"},
		Exec: []string{"/w/out", "/bin/git"},
		Tools: []Table{
			{Caller: "git", Command: []string{"/bin/git"}, Program: "/bin/git", Workspace: "/w", Trees: []string{"/other"}},
			{Caller: "push", Command: []string{"/bin/git", "push"}, Program: "/bin/git", Workspace: "/w"},
			{Caller: "system", Command: []string{"/bin/python"}, Program: "/bin/python", Workspace: "/w"},
			{Caller: "venv", Command: []string{"/w/venv/python"}, Program: "/bin/python", Workspace: "/w"},
			{Caller: "own", Command: []string{"/bin/own"}, Program: "/bin/own", Workspace: "/own"},
			{Caller: "test", Command: []string{"/bin/npm", "test"}, Program: "/bin/npm", Workspace: "/w"},
		},
	}
	// Each case is the name called, the program, the folder and the arguments; then the table, path and folder.
	for call, want := range map[string]string{
		"/bin/git /bin/git /w/sub push origin": "push /bin/git /w/sub",
		"/bin/git /bin/git /w -C x push":       "git /bin/git /w",
		"/w/link /bin/git /other/sub":          "git /bin/git /other/sub",
		"/bin/git /bin/git /other push":        "push /bin/git /other unseen",
		"/bin/git /bin/git /wide":              "git /bin/git /wide unseen",
		"/bin/git /bin/git /tmp/clone":         "git /bin/git /tmp/clone",
		"/bin/git /bin/git /tmp/host/x":        "git /bin/git /tmp/host/x unseen",
		"/bin/own /bin/own /w/sub":             "own /bin/own /own",
		"/w/venv/python /bin/python /w":        "venv /w/venv/python /w",
		"/bin/python /bin/python /w":           "system /bin/python /w",
		"/w/link /w/out/app /w":                "agent /w/out/app /w",
		"/w/outer /w/outer /w":                 "",
		"/bin/npm /bin/npm /w":                 "",
		"/bin/npm /bin/npm /w tests":           "",
	} {
		words, got := strings.Fields(call), ""
		if choice, ok := tables.Choose(words[0], words[1], words[3:], words[2]); ok {
			got = choice.Table.Caller + " " + choice.Path + " " + choice.Dir + map[bool]string{true: " unseen"}[choice.Unseen]
		}
		if got != want {
			t.Errorf("%s: want %q, got %q", call, want, got)
		}
	}
}
