// Command box-secret prints the present value of an AWS profile or an agent's login, renewing it if need
// be. The launcher runs it outside the box, with the operator's authority, and hands the result to egressd.
//
//	box-secret aws PROFILE
//	box-secret claude|chatgpt FILE TOKEN-URL
//
// An empty PROFILE or TOKEN-URL is the default one. A token that a server refused may come on standard input.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"boxwood/bus"
)

// Together these stay under the minute after which the launcher kills this program.
const (
	patience       = 20 * time.Second // for AWS, or a lock
	issuerPatience = 30 * time.Second
)

// A value is renewed when it has less than this left, if not before.
const renewEarly = time.Minute

func main() {
	// An issuer takes a refresh token once, so a renewal that has begun must get as far as the file.
	signal.Ignore(syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM)
	credential, err := fetch(os.Args[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(credential)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func fetch(args []string) (bus.Credential, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if len(args) == 2 && args[0] == "aws" {
		return awsCredential(ctx, args[1])
	}
	if len(args) != 3 || logins[args[0]] == nil {
		return bus.Credential{}, errors.New("usage: box-secret aws PROFILE, or box-secret claude|chatgpt FILE TOKEN-URL")
	}
	rejected, err := io.ReadAll(os.Stdin)
	if err != nil {
		return bus.Credential{}, err
	}
	agent := logins[args[0]]
	agent.tokenURL = cmp.Or(args[2], agent.tokenURL)
	return agent.credential(ctx, args[1], string(rejected))
}
