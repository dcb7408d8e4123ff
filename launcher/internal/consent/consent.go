// Package consent keeps a project's .box folder from taking effect until the operator has seen it. The
// folder arrives with a clone or a pull, and it decides what the box may reach and which secrets it gets.
package consent

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/printable"
	"boxwood/services/config"
)

// Check returns nil if the config may take effect with this policy text. If the operator has not
// accepted both, it shows them, and asks when there is a terminal.
func Check(cfg *config.Config, policy string) error {
	if !Pending(cfg, policy) {
		return nil
	}
	Show(os.Stderr, cfg, policy)
	if !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return fmt.Errorf("%s has not been accepted; read it above, then run `box accept`", printable.Line(cfg.Dir))
	}
	if err := Confirm(os.Stdin, os.Stderr); err != nil {
		return err
	}
	return Accept(cfg, policy)
}

// Pending reports whether the config needs the operator's acceptance and lacks it.
func Pending(cfg *config.Config, policy string) bool {
	if !inProject(cfg) {
		return false
	}
	knownConfig, knownPolicy := accepted(cfg)
	return knownConfig != cfg.Text || knownPolicy != policy
}

// inProject also covers a config anywhere in a project that has a .box folder: the agent can write
// there, and `box run` would find it.
func inProject(cfg *config.Config) bool {
	for dir := cfg.Dir; filepath.Base(dir) != config.ProjectDir; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, config.ProjectDir, "box.toml")); err == nil {
			break
		} else if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

// Show writes both files, or how they differ from what was last accepted.
func Show(w io.Writer, cfg *config.Config, policy string) {
	knownConfig, knownPolicy := accepted(cfg)
	for _, file := range []struct{ name, was, is string }{
		{cfg.File, knownConfig, cfg.Text},
		{cfg.Policy, knownPolicy, policy},
	} {
		name := printable.Line(file.name)
		switch {
		case file.was == file.is:
		case file.name == cfg.Policy && cfg.Policy != "" && filepath.Ext(file.name) != ".dw":
			// The unaccepted config chose this file, which may be any of the operator's, and w may be a shared log.
			fmt.Fprintf(w, "==> %s is the policy. It is not shown, since its name does not end in .dw; read it yourself.\n", name)
		case file.was == "":
			fmt.Fprintf(w, "==> %s is new:\n%s\n", name, printable.Text(file.is))
		default:
			fmt.Fprintf(w, "==> %s has changed:\n%s\n", name, printable.Text(udiff.Unified("accepted", "now", file.was, file.is)))
		}
	}
}

// Confirm asks the question, and returns nil only for a yes.
func Confirm(in io.Reader, out io.Writer) error {
	fmt.Fprint(out, "These files decide what the agent may reach and which of your secrets it may use. Accept them? [y/N] ")
	answer, _ := bufio.NewReader(in).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("not accepted; to accept without a question, run `box accept --yes`")
	}
	return nil
}

// Accept records that the operator has seen this config and policy text, in this clone.
func Accept(cfg *config.Config, policy string) error {
	if err := os.MkdirAll(filepath.Dir(record(cfg)), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(record(cfg), []byte(cfg.Text+separator+policy), 0o600)
}

// separator stands between the two files in a record. No TOML holds it.
const separator = "\x00"

func accepted(cfg *config.Config) (configText, policy string) {
	data, _ := os.ReadFile(record(cfg)) // with no record, the operator is asked again
	configText, policy, _ = strings.Cut(string(data), separator)
	return configText, policy
}

// record lies outside box_dir, which the unaccepted file itself may name.
func record(cfg *config.Config) string {
	sum := sha256.Sum256([]byte(cfg.Dir + "\x00" + cfg.File))
	return filepath.Join(cfg.StateRoot, "accepted", fmt.Sprintf("%x.json", sum[:16]))
}

func isTerminal(f *os.File) bool {
	_, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ)
	return err == nil
}
