// Command egressd is a box's only way to the network. It holds the secrets and the CA's key.
package main

import (
	"net"
	"os"

	"golang.org/x/net/http/httpproxy"

	"boxwood/bus"
	"boxwood/egressd/internal/gateway"
	"boxwood/egressd/internal/upstream"
)

func main() { bus.Main(run) }

func run(d *bus.Daemon, setup *bus.EgressdSetup) error {
	company := httpproxy.Config{HTTPProxy: setup.HTTPProxy, HTTPSProxy: setup.HTTPSProxy, NoProxy: setup.NoProxy}
	g, err := gateway.New(setup, d.Mediator(), upstream.New(company, setup.Roots), d.Dial)
	if err != nil {
		return err
	}
	failed := make(chan error, 1+len(setup.Tunnels))
	serve := func(file *os.File, loop func(net.Listener) error) {
		listener, err := net.FileListener(file)
		if err == nil {
			err = loop(listener)
		}
		failed <- err
	}
	go serve(d.Files[bus.ProxyListener], g.Serve)
	for _, tunnel := range setup.Tunnels {
		go serve(d.Files[tunnel.Caller()], func(listener net.Listener) error { return g.Forward(listener, tunnel) })
	}
	if err := d.Ready(); err != nil {
		return err
	}
	select {
	case err := <-failed:
		return err
	case <-d.Done():
		return nil
	}
}
