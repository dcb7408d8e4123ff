package upstream

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http/httpproxy"
)

func TestAServerThatNeverShakesHandsIsGivenUpWithNothingSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := New(httpproxy.Config{}, nil)
		network.Dial = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, far) }()
			return near, nil
		}
		began := time.Now()
		reply, maybeSent, err := network.Send(Hop{Address: netip.MustParseAddr("192.0.2.1")}, httptest.NewRequest(http.MethodPost, "https://api.test/", nil))
		if err == nil {
			reply.Body.Close()
		}
		if err == nil || maybeSent || time.Since(began) != 15*time.Second {
			t.Errorf("after %v: %v, perhaps sent: %v", time.Since(began), err, maybeSent)
		}
	})
}
