package shell

import (
	"errors"
	"net"
	"slices"
	"strings"
	"syscall"

	"boxwood/shelld/internal/stream"
)

var errNotLocal = errors.New("only localhost can be reached this way; curl goes through the gateway")

// connectTo opens /dev/tcp/HOST/PORT, on the box's own loopback.
func (s *shell) connectTo(address string) (*stream.File, error) {
	host, port, _ := strings.Cut(address, "/")
	if !IsLoopback(host) {
		return nil, errNotLocal
	}
	conn, err := s.call.Host.Transport().DialContext(s.ctx(), "tcp", net.JoinHostPort(host, port))
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return nil, errno
	} else if err != nil {
		return nil, err
	}
	defer conn.Close()
	file, err := conn.(*net.TCPConn).File()
	if err != nil {
		return nil, err
	}
	// Other programs expect it to block.
	if err := syscall.SetNonblock(int(file.Fd()), false); err != nil {
		file.Close()
		return nil, err
	}
	return stream.FromOS(file, MaxFileOutput), nil
}

// IsLoopback reports whether a host is the box's own, which is reached with no gateway and no decision.
func IsLoopback(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host)
}
