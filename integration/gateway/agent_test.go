// Package gateway_test tests the gateway and its secrets through real boxes. Every server is on loopback;
// those with real names stand behind a proxy of the test's own, so that no name is ever looked up.
package gateway_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"testing"

	"boxwood/services/connect"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "bridge" && os.Args[1] != "get" {
		os.Exit(m.Run())
	}
	if err := map[string]func(string) error{"bridge": bridge, "get": get}[os.Args[1]](os.Args[2]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// bridge is an agent that lends its way to the gateway to the test, over a Unix socket, so that the test
// can be the client. It prints its environment, and then runs each line of its input in the box's shell.
func bridge(socket string) error {
	gateway, err := url.Parse(os.Getenv("HTTPS_PROXY"))
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	go func() {
		for test, err := listener.Accept(); err == nil; test, err = listener.Accept() {
			if proxy, err := net.Dial("tcp", gateway.Host); err == nil {
				go connect.Relay(test, proxy)
			}
		}
	}()
	environment, _ := json.Marshal(os.Environ())
	fmt.Printf("%s\nbridged\n", environment)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		output, err := exec.Command("bash", "-c", lines.Text()).CombinedOutput()
		fmt.Printf("%s(%v) ran %s\n", output, err, lines.Text())
	}
	return listener.Close()
}

// get is a Go program with no setting of its own.
func get(address string) error {
	reply, err := http.Get(address)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, err = io.Copy(os.Stdout, reply.Body)
	return err
}
