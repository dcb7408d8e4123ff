package upstream

import (
	"io"
	"net"
	"net/url"
	"testing"

	"boxwood/integration/boxtest"
)

func TestAStreamThroughSOCKSGetsItsReplyAfterAHalfClose(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(t, err)
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		// RFC 1928: no authentication, and then success.
		for _, answer := range []string{"\x05\x00", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"} {
			_, _ = conn.Read(make([]byte, 64))
			_, _ = io.WriteString(conn, answer)
		}
		sent, _ := io.ReadAll(conn)
		_, _ = conn.Write(sent)
	}()
	conn, err := net.Dial("tcp", listener.Addr().String())
	boxtest.Must(t, err)
	defer conn.Close()
	stream, err := through(conn, &url.URL{Scheme: "socks5", Host: listener.Addr().String()}, "origin.test:22")
	boxtest.Must(t, err)
	_, err = io.WriteString(stream, "echo")
	boxtest.Must(t, err)
	boxtest.Must(t, stream.(interface{ CloseWrite() error }).CloseWrite())
	if reply, err := io.ReadAll(stream); string(reply) != "echo" {
		t.Errorf("the reply is %q: %v", reply, err)
	}
}
