package vocabulary

import "net/netip"

// IPv4Of returns the IPv4 address that an address is, or that it carries in one of the standard ways of
// reaching IPv4 over IPv6.
func IPv4Of(address netip.Addr) (netip.Addr, bool) {
	if address = address.Unmap(); !address.Is6() {
		return address, address.Is4()
	}
	b := address.As16()
	last := [4]byte(b[12:])
	switch {
	case b[0] == 0x20 && b[1] == 0x02: // 6to4, RFC 3056
		return netip.AddrFrom4([4]byte(b[2:6])), true
	case [4]byte(b[:4]) == [4]byte{0x20, 0x01}: // Teredo, RFC 4380
		return netip.AddrFrom4([4]byte{^last[0], ^last[1], ^last[2], ^last[3]}), true
	}
	switch [12]byte(b[:12]) {
	case [12]byte{1: 0x64, 2: 0xff, 3: 0x9b}, [12]byte{8: 0xff, 9: 0xff}: // NAT64, RFC 6052; translated, RFC 2765
		return netip.AddrFrom4(last), true
	case [12]byte{}: // compatible, RFC 4291
		return netip.AddrFrom4(last), !address.IsLoopback() && !address.IsUnspecified()
	}
	return netip.Addr{}, false
}

func ip4(ip string) string {
	address, _ := netip.ParseAddr(ip) // what is not an address has no ip4
	if address, ok := IPv4Of(address); ok {
		return address.String()
	}
	return ""
}

func ip6(ip string) string {
	if address, err := netip.ParseAddr(ip); err == nil && address.Is6() {
		return address.String()
	}
	return ""
}
