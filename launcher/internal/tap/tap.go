// Package tap lets a stock NATS client, which dials only TCP, read a box's bus. The listener lasts as long
// as the client, admits only its token, and leads to the identity that may read everything and say nothing.
package tap

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
	"boxwood/services/accept"
)

// A Tap is a listener on the host's loopback.
type Tap struct {
	net.Listener
	boxDir, token string
}

// Open listens for the box in boxDir.
func Open(boxDir string) (*Tap, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	t := &Tap{Listener: listener, boxDir: boxDir, token: rand.Text()}
	go accept.All(t, t.serve)
	return t, nil
}

// URL holds the token, so it belongs in an environment and not in arguments.
func (t *Tap) URL() string { return "nats://" + t.token + "@" + t.Addr().String() }

func (t *Tap) serve(client net.Conn) {
	defer client.Close()
	box, err := control.Dial(t.boxDir, bus.Tap)
	if err != nil {
		return
	}
	defer box.Close()
	// Until the client has connected, the bus sends it only a greeting.
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, box) // either end's failure ends the connection
	}()
	fromClient := bufio.NewReader(client)
	late := time.AfterFunc(bus.Patience, func() { client.Close() })
	line, err := fromClient.ReadSlice('\n')
	var connect struct {
		Token string `json:"auth_token"`
	}
	if late.Stop(); err != nil || json.Unmarshal(bytes.TrimPrefix(line, []byte("CONNECT ")), &connect) != nil ||
		subtle.ConstantTimeCompare([]byte(connect.Token), []byte(t.token)) != 1 {
		_, _ = io.WriteString(client, "-ERR 'Authorization Violation'\r\n")
		return
	}
	_, _ = io.Copy(box, io.MultiReader(bytes.NewReader(line), fromClient))
}
