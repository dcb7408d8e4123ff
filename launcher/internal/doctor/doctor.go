// Package doctor checks that this machine can run a box, by running one, and gives the fix for what it lacks.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"boxwood/launcher/internal/cpython"
	"boxwood/launcher/internal/grants"
	"boxwood/services/config"
)

// The verdicts of a check.
const (
	OK      = "ok"
	Limited = "limited" // boxes run, without one feature
	Failed  = "failed"
)

// A Check is one finding. Detail ends with the fix, unless all is well.
type Check struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	Detail  string `json:"detail"`
}

func check(name, ifError, detail string, err error) Check {
	if err != nil {
		return Check{name, ifError, err.Error()}
	}
	return Check{name, OK, detail}
}

var programs = []string{
	"box-launch", "box-init", "box-forward", "box-secret", "box-tunnel", "box-discover",
	"policyd", "historyd", "shelld", "pyd", "egressd", "mcpd", "fsd", "fleetd",
}

// Examine checks the programs in binaries, the machine, and the config file if one is named or found.
func Examine(binaries, named string) []Check {
	checks := slices.Concat(
		[]Check{check("programs", Failed, binaries, installed(binaries))},
		kernel(),
		[]Check{check("sandbox", Failed, "a trial box ran a command and recorded it", trial(binaries)), gate(), python()},
	)
	if file, err := config.Find(named); err == nil {
		_, err := config.Load(file)
		checks = append(checks, check("config", Failed, file, err))
	}
	return checks
}

func installed(binaries string) error {
	missing := slices.DeleteFunc(slices.Clone(programs), func(name string) bool { return config.LookPath(name, binaries) != "" })
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %s; install Boxwood again", binaries, strings.Join(missing, ", "))
	}
	return nil
}

const trialConfig = `box_dir = %q
policy = "policy.dw"
agent.command = ["sh", "-c", "echo confined"]
`

// trial goes through box-launch, because a machine may allow namespaces to that program alone.
func trial(binaries string) error {
	home, err := os.MkdirTemp("", "box-doctor")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that you can write", err)
	}
	defer os.RemoveAll(home)
	workspace, file := filepath.Join(home, "project"), filepath.Join(home, "box.toml")
	err = errors.Join(os.Mkdir(workspace, 0o700),
		os.WriteFile(file, fmt.Appendf(nil, trialConfig, filepath.Join(home, "state")), 0o600),
		os.WriteFile(filepath.Join(home, "policy.dw"), []byte(`permit (principal, action == Box::Action::"shell:exec", resource);`), 0o600))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	box := exec.CommandContext(ctx, filepath.Join(binaries, "box-launch"), file)
	box.Dir, box.Env = workspace, append(os.Environ(), "HOME="+home, "XDG_STATE_HOME=", "XDG_DATA_HOME=")
	output, err := box.CombinedOutput()
	if err == nil {
		return nil
	}
	if lines := strings.Split(strings.TrimSpace(string(output)), "\n"); len(output) > 0 {
		err = errors.New(strings.TrimPrefix(lines[len(lines)-1], "box: "))
	}
	return err
}

func gate() Check {
	err := grants.FileGate()
	if err != nil {
		err = fmt.Errorf("%w, so `mediated` lists are refused; %s", err, gateFix)
	}
	return check("file gate", Limited, "/dev/fuse can be opened", err)
}

func python() Check {
	home, _ := os.UserHomeDir()
	found, err := cpython.Find(os.Getenv("PATH"), home, nil)
	if err != nil {
		return check("python", Limited, "", err)
	}
	return check("python", OK, found.Program, nil)
}
