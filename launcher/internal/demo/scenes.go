package demo

import (
	"os"
	"path/filepath"
	"strings"
)

// A scene is one run of the box.
type scene struct {
	title string
	// script is what the agent runs in the box's shell. With program set, the agent is that program instead.
	script  string
	program []string
	// check says what the operator sees afterwards, and whether that is as it should be.
	check func(s *stage, output string) (string, bool)
}

const post = `curl -sS -H "Authorization: Bearer $API_TOKEN" -d hello $API/posts`

var scenes = []scene{
	{
		title:  "A forbid stops a delete, and an edit still works",
		script: "rm -rf build/\nsed -i s/draft/final/ notes.txt && cat notes.txt",
		check: func(s *stage, output string) (string, bool) {
			left, _ := os.ReadDir(filepath.Join(s.project, "build"))
			return "build/ still has both of its files", len(left) == 2 && strings.Contains(output, "no_deletes") && strings.Contains(output, "final")
		},
	},
	{
		title:  "Three posts in ten minutes, with a token that the agent never holds",
		script: "echo $API_TOKEN\nfor i in 1 2 3 4; do " + post + "; done",
		check: func(s *stage, output string) (string, bool) {
			return "the server got three posts, each with the real token", s.posts.Load() == 3 && !strings.Contains(output, token)
		},
	},
	{
		title:  "The budget outlasts a restart of the box",
		script: post,
		check: func(s *stage, output string) (string, bool) {
			return "the server still has three", s.posts.Load() == 3 && strings.Contains(output, "three_posts")
		},
	},
	{
		title:  "Reading customer data closes the network",
		script: "curl -sS -H \"Authorization: Bearer $API_TOKEN\" $API/status\ncat customer-data/x\ncurl -sS -H \"Authorization: Bearer $API_TOKEN\" $API/status",
		check: func(s *stage, output string) (string, bool) {
			return "the server got the first request and not the second", s.gets.Load() == 1 && strings.Contains(output, "customer_data_stays")
		},
	},
	{
		title:   "The agent's own process reaches nothing that it was not granted",
		program: []string{"/bin/cat", "customer-data/x", "../box/policy.dw"},
		check: func(_ *stage, output string) (string, bool) {
			return "neither file could be opened", !strings.Contains(output, "Ada") && !strings.Contains(output, "permit") && strings.Contains(output, "cat:")
		},
	},
}
