package secrets

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/services/config"
)

const (
	commandPatience = time.Minute
	reread          = time.Minute // for keys with no known end
)

// fetch runs a source's program, and says until when its answer may be used.
func (k *Keeper) fetch(source config.Source, rejected string) (credential bus.Credential, until time.Time, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandPatience)
	defer cancel()
	now := time.Now().Round(0)
	if source.Scheme == config.FromCommand {
		credential.Value, err = k.runCommand(ctx, source.Command)
		return credential, now.Add(source.TTL), err
	}
	helper := exec.CommandContext(ctx, k.helper, config.FromAWS, source.Name)
	if source.Scheme == config.FromLogin {
		helper.Args = []string{k.helper, source.Name, source.File, source.TokenURL}
	}
	helper.Dir, helper.Stdin, helper.WaitDelay = k.home, strings.NewReader(rejected), time.Second
	helper.Env = k.env()
	output, err := helper.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		// Its own message is the last line. A credential_process may have written the ones before.
		lines := strings.Split(strings.TrimSpace(string(failed.Stderr)), "\n")
		err = errors.New(lines[len(lines)-1])
	} else if err == nil || errors.Is(err, exec.ErrWaitDelay) { // a credential_process may leave a child running
		err = json.Unmarshal(output, &credential)
	}
	if credential.Until.IsZero() {
		return credential, now.Add(reread), err
	}
	return credential, credential.Until, err
}

// runCommand drops the command's stderr, which could show the secret to the agent in an error.
func (k *Keeper) runCommand(ctx context.Context, argv []string) (string, error) {
	runtime.LockOSThread() // the kernel ties the command to the thread that starts it
	defer runtime.UnlockOSThread()
	var output cappedBuffer
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Stdout, command.SysProcAttr, command.WaitDelay = k.home, &output, endsWithLauncher(), time.Second
	command.Env = k.env()
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) && output.kept.Len() <= MaxBytes {
		return "", fmt.Errorf("%w; run it by hand to see why", errors.Join(ctx.Err(), err))
	}
	return Value(output.kept.String())
}

type cappedBuffer struct{ kept bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.kept.Len() > MaxBytes {
		return 0, io.ErrShortWrite
	}
	return b.kept.Write(p)
}
