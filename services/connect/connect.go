// Package connect opens a raw stream through an HTTP proxy, and relays between two streams.
package connect

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// ModeHeader, on a CONNECT, tells the gateway about the stream.
const (
	ModeHeader = "X-Boxwood-Connect"
	// Raw says that it is not HTTP, and needs a net:tunnel permit.
	Raw = "raw"
	// Quiet says that the client reads no reply to the CONNECT. A refusal comes inside the stream.
	Quiet = "quiet"
)

const maxRefusalBytes = 4 << 10

// Through asks the proxy at the other end of conn for a stream to host:port. A refusal's text is the error.
func Through(conn net.Conn, proxy *url.URL, target string, header http.Header) (net.Conn, error) {
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: header}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	stream := &Buffered{Conn: conn, Reader: bufio.NewReader(conn)}
	reply, err := http.ReadResponse(stream.Reader, request) //nolint:bodyclose // the body is the stream
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(reply.Body, maxRefusalBytes))
		return nil, errors.New(cmp.Or(strings.TrimSpace(string(text)), reply.Status))
	}
	return stream, nil
}

// Buffered is a connection some of whose bytes have been read ahead.
type Buffered struct {
	net.Conn
	Reader *bufio.Reader
}

func (b *Buffered) Read(p []byte) (int, error) {
	if b.Reader.Buffered() == 0 {
		return b.Conn.Read(p)
	}
	return b.Reader.Read(p)
}

// CloseWrite ends the sending half.
func (b *Buffered) CloseWrite() error { return CloseWrite(b.Conn) }

// CloseWrite ends the sending half of a connection that has halves, and the whole of any other.
func CloseWrite(conn net.Conn) error {
	if halves, ok := conn.(interface{ CloseWrite() error }); ok {
		return halves.CloseWrite()
	}
	return conn.Close()
}

// Relay copies both ways until both have ended, and closes both.
func Relay(a, b net.Conn) { RelayWith(a, b, plainCopy) }

func plainCopy(to io.Writer, from io.Reader) error {
	_, err := io.Copy(to, from)
	return err
}

// RelayWith is Relay with another way of copying from a to b.
func RelayWith(a, b net.Conn, forward func(b io.Writer, a io.Reader) error) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	pass := func(to, from net.Conn, move func(io.Writer, io.Reader) error) {
		if move(to, from) != nil || CloseWrite(to) != nil {
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() {
		pass(a, b, plainCopy)
		close(done)
	}()
	pass(b, a, forward)
	<-done
}
