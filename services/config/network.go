package config

import (
	"fmt"
	"strconv"
	"strings"
)

// Port is an entry of network.inbound: a port of the host's loopback that leads to one of the box's.
type Port struct {
	Host int
	Box  int
}

// readInbound reads entries such as 3000, and "8080:3000" for port 8080 of the host.
func readInbound(t *table) []Port {
	const want = `an array of ports from 1 to 65535, such as [3000, "8080:3000"]`
	entries, _ := get[[]any](t, "inbound", want)
	var ports []Port
	taken := map[int]bool{}
	for _, entry := range entries {
		text := fmt.Sprint(entry)
		host, box, mapped := strings.Cut(text, ":")
		if !mapped {
			box = host
		}
		port := Port{Host: portNumber(host), Box: portNumber(box)}
		if port.Host == 0 || port.Box == 0 {
			t.failEntry("inbound", text, "%q is not a port; write %s", text, want)
		} else if taken[port.Host] {
			t.failEntry("inbound", text, "names port %d of the host twice; remove one", port.Host)
		}
		taken[port.Host] = true
		ports = append(ports, port)
	}
	return ports
}

// portNumber returns 0 for text that is not a port.
func portNumber(text string) int {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}
