// Command box-tunnel joins its standard input and output to a server, through the box's gateway. It is
// ssh's ProxyCommand in a box.
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"

	"boxwood/services/connect"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: box-tunnel HOST PORT")
		os.Exit(2)
	}
	if err := relay(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "box-tunnel:", err)
		os.Exit(1)
	}
}

func relay(host, port string) error {
	stream, err := open(host, port)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stream, os.Stdin) // a broken stream shows in the other direction
		_ = connect.CloseWrite(stream)
	}()
	_, err = io.Copy(os.Stdout, stream)
	return err
}

func open(host, port string) (net.Conn, error) {
	target := net.JoinHostPort(host, port)
	if host == "localhost" || host == "127.0.0.1" {
		return net.Dial("tcp", target) // the box's own loopback
	}
	gateway, err := url.Parse(os.Getenv("HTTPS_PROXY"))
	if err != nil || gateway.Host == "" {
		return nil, errors.New("HTTPS_PROXY does not name the gateway; keep the variable as the box set it")
	}
	conn, err := net.Dial("tcp", gateway.Host)
	if err != nil {
		return nil, err
	}
	return connect.Through(conn, gateway, target, http.Header{connect.ModeHeader: {connect.Raw}})
}
