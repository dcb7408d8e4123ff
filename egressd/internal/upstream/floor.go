package upstream

import (
	"net/netip"
	"slices"
	"strings"

	"boxwood/services/config"
)

var metadataNames = []string{"metadata.google.internal", "metadata.goog", "metadata.azure.internal", "instance-data.ec2.internal"}

// metadataRanges are the clouds' instance services that are not link-local.
var metadataRanges = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),   // Google
	netip.MustParsePrefix("168.63.129.16/32"),   // Azure
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba
	netip.MustParsePrefix("192.0.0.192/32"),     // Oracle
}

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

// NameFloor returns why no permit reaches a name, or "".
func NameFloor(host string) string {
	switch {
	case slices.Contains(metadataNames, host):
		return "it is a cloud metadata service"
	case host == "localhost" || strings.HasSuffix(host, ".localhost"):
		return "localhost is the box's own loopback, which needs no proxy; the host's is " + config.HostLoopback
	}
	return ""
}

// AddressFloor returns why no permit reaches an address under this name, or "". One that is not valid passes.
func AddressFloor(host string, address netip.Addr) string {
	address = address.Unmap().WithZone("")
	judged := address
	if nat64.Contains(address) {
		judged = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	switch {
	case judged.IsLinkLocalUnicast():
		return address.String() + " is a link-local address"
	case slices.ContainsFunc(metadataRanges, func(p netip.Prefix) bool { return p.Contains(judged) }):
		return address.String() + " is a cloud metadata service"
	case judged.IsUnspecified() || judged.IsMulticast() || thisNetwork.Contains(judged):
		return address.String() + " is not the address of one host"
	case judged.IsLoopback() && host != config.HostLoopback && host != address.String():
		return "it resolves to the host's loopback, which is reached only as " + config.HostLoopback
	}
	return ""
}
