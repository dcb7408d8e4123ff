package config

import "slices"

// Tunnel is a [tunnel.NAME] table: a port on the box's loopback that leads to a server, for clients that
// know nothing of proxies. Each connection still needs its net:connect and net:tunnel permits.
type Tunnel struct {
	Name   string
	Host   string
	Port   int
	Listen int // the port in the box
}

// Caller is what rules see as the caller, since any process of the box can connect to the port.
func (t Tunnel) Caller() string { return "tunnel." + t.Name }

func readTunnels(root *table) []Tunnel {
	var tunnels []Tunnel
	for _, t := range root.tables("tunnel") {
		t.require("destination", `"db.example.com:5432"`)
		d, problem := parseDestination(t.string("destination", ""))
		if problem != "" || d.Port == 0 || d.Subdomains || d.Prefix+d.Suffix != "" {
			t.fail("destination", `is not one host and port; write them as in "db.example.com:5432"`)
		}
		listen, set := get[int64](t, "port", "a port, without quotes")
		if !set {
			listen = int64(d.Port)
		}
		if listen < 1024 || listen > 65535 {
			t.fail("port", "must be from 1024 to 65535; set the port that the box's clients will use")
		}
		if slices.ContainsFunc(tunnels, func(other Tunnel) bool { return other.Listen == int(listen) }) {
			t.fail("port", "%d is already another tunnel's; set a different one", listen)
		}
		tunnels = append(tunnels, Tunnel{Name: t.label(), Host: d.Host, Port: d.Port, Listen: int(listen)})
	}
	return tunnels
}
