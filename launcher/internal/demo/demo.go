// Package demo plays a scripted agent against a mock API in real boxes. It needs
// no key and no network, and leaves nothing behind.
package demo

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"boxwood/services/mockorigin"
)

//go:embed policy.dw
var policy string

const token = "the-real-token"

const config = `name = "demo"
box_dir = %q
policy = "policy.dw"

[agent]
command = [%q]
workspace = %q
env = { API = %q }

[egress.api]
destinations = [%q]
secret.ref = "env://API_TOKEN"
`

type stage struct {
	box, home, project string
	api                *mockorigin.Origin
	posts, gets        atomic.Int32
}

// Run plays every scene with the box program at the given path, and fails if
// one does not end as it should.
func Run(box string, out io.Writer) error {
	home, err := os.MkdirTemp("", "boxwood-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	s := &stage{box: box, home: home, project: filepath.Join(home, "project")}
	if s.api, err = mockorigin.Start(s); err != nil {
		return err
	}
	defer s.api.Close()
	for path, text := range map[string]string{
		"box/policy.dw": policy, "roots.pem": string(s.api.Roots), "project/notes.txt": "a draft\n",
		"project/build/app": "", "project/build/app.map": "", "project/customer-data/x": "Ada Lovelace, ada@example.com\n",
	} {
		if err := s.write(path, text); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "The policy:\n\n%s", indent(policy))
	for i, scene := range scenes {
		fmt.Fprintf(out, "\n%d. %s\n\n", i+1, scene.title)
		if err := s.play(scene, out); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "\n%d. Every decision is on record, in a signed chain\n\n", len(scenes)+1)
	for _, args := range [][]string{{"log", "--deny"}, {"verify"}} {
		output, err := s.command(args...).CombinedOutput()
		fmt.Fprint(out, indent("$ box "+strings.Join(args, " ")+"\n"+string(output)))
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) play(scene scene, out io.Writer) error {
	argv := scene.program
	if argv == nil {
		argv = []string{"bash", "-c", scene.script}
	}
	if err := s.write("box/box.toml", fmt.Sprintf(config, filepath.Join(s.home, "state"), argv[0], s.project, s.api.URL, s.api.Host)); err != nil {
		return err
	}
	for line := range strings.Lines(cmp.Or(scene.script, strings.Join(argv, " "))) {
		fmt.Fprint(out, indent("$ "+line))
	}
	raw, _ := s.command(append([]string{"run", "--"}, argv[1:]...)...).CombinedOutput() // the check judges it
	var shown strings.Builder
	for line := range strings.Lines(string(raw)) {
		if !strings.HasPrefix(line, "box: ") && !strings.HasPrefix(line, "  ") {
			shown.WriteString(line)
		}
	}
	seen, ok := scene.check(s, shown.String())
	if !ok {
		fmt.Fprint(out, indent(string(raw)))
		return errors.New("that is not how the scene should end; `box doctor` checks this machine")
	}
	fmt.Fprintf(out, "%s\n   Checked outside the box: %s.\n", indent(shown.String()), seen)
	return nil
}

func (s *stage) command(args ...string) *exec.Cmd {
	command := exec.Command(s.box, append([]string{"--config", filepath.Join(s.home, "box", "box.toml")}, args...)...)
	command.Dir = s.project
	command.Env = []string{"HOME=" + s.home, "PATH=/usr/bin:/bin", "API_TOKEN=" + token, "SSL_CERT_FILE=" + filepath.Join(s.home, "roots.pem")}
	return command
}

func (s *stage) write(path, text string) error {
	path = filepath.Join(s.home, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// ServeHTTP is the mock API.
func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Authorization") != "Bearer "+token:
		http.Error(w, "wrong token", http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		fmt.Fprintf(w, "post %d accepted\n", s.posts.Add(1))
	default:
		s.gets.Add(1)
		fmt.Fprintln(w, "all is well")
	}
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(strings.TrimRight("   "+line, " \n") + "\n")
	}
	return indented.String()
}
