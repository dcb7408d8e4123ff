package config

// Port is an entry of network.inbound: a port of the host's loopback that leads to one of the box's.
type Port struct {
	Host int
	Box  int
}
