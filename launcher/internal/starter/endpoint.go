package starter

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"boxwood/services/config"
)

// endpoint is a server as the box reaches it.
type endpoint struct {
	Scheme, Host string
	Port         int
	Path         string // with no final slash
}

var standardPorts = map[string]int{"https": 443, "http": 80, "ssh": 22}

// parseEndpoint drops a URL's password and query. In a box, localhost is the box's own.
func parseEndpoint(text string) (endpoint, bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || standardPorts[u.Scheme] == 0 || u.Hostname() == "" {
		return endpoint{}, false
	}
	port, _ := strconv.Atoi(u.Port()) // 0 when there is none
	e := endpoint{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(port, standardPorts[u.Scheme]), strings.TrimRight(u.EscapedPath(), "/")}
	if address, err := netip.ParseAddr(e.Host); e.Host == "localhost" || err == nil && address.IsLoopback() {
		e.Host = config.HostLoopback
	}
	return e, true
}

func mustEndpoint(text string) endpoint {
	e, _ := parseEndpoint(text)
	return e
}

// destination is the form that box.toml takes.
func (e endpoint) destination() string {
	if e.Port == standardPorts[e.Scheme] && !strings.Contains(e.Host, ":") {
		return e.Host + e.Path
	}
	return net.JoinHostPort(e.Host, strconv.Itoa(e.Port)) + e.Path
}

func (e endpoint) url() string { return e.Scheme + "://" + e.destination() }

// Address is a policy's condition for the host and the port.
func (e endpoint) Address() string {
	return fmt.Sprintf("context.input.host == %s && context.input.port == %d", quote(e.Host), e.Port)
}

// Beneath is a policy's condition for an HTTP request.
func (e endpoint) Beneath() string {
	if e.Path == "" {
		return e.Address()
	}
	return fmt.Sprintf(`%s && context.input.path like "%s/*"`, e.Address(), strings.ReplaceAll(e.Path, "*", `\*`))
}
