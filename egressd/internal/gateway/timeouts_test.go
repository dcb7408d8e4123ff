package gateway

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// lone has one client.
type lone struct {
	net.Listener
	client net.Conn
}

func (l *lone) Accept() (client net.Conn, err error) {
	if client, l.client = l.client, nil; client == nil {
		err = net.ErrClosed
	}
	return client, err
}

func (*lone) Close() error { return nil }

func TestASilentClientIsDroppedAtTheLimit(t *testing.T) {
	const request = "GET / HTTP/1.1\r\nHost: a\r\n"
	for sent, limit := range map[string]time.Duration{request: time.Minute, request + "\r\n": 10 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			client, server := net.Pipe()
			_ = newServer(func(http.ResponseWriter, *http.Request) {}).Serve(&lone{client: server})
			began := time.Now()
			_, _ = io.WriteString(client, sent)
			reply, _ := io.ReadAll(client)
			if served := strings.Contains(string(reply), "200 OK"); time.Since(began) != limit || served != (sent != request) {
				t.Errorf("after %q, %q and the end came in %v, want %v", sent, reply, time.Since(began), limit)
			}
		})
	}
}
