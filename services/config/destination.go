package config

import (
	"net"
	"net/netip"
	"strings"
	"unicode"

	"boxwood/services/canonical"
	"boxwood/services/sandbox"
)

// Destination is one entry of destinations.
type Destination struct {
	Text       string // as written
	Host       string // lower case; without the "*." of a wildcard
	Subdomains bool   // "*.domain", which does not match the bare domain
	Port       int    // 0 means 443 and 80
	Prefix     string // whole leading path segments, as "/v1"; empty for every path
	Suffix     string // for "host/*/suffix", as "/suffix"
}

// HostLoopback is the name by which a box reaches the loopback of the machine that it runs on.
const HostLoopback = "host.box.internal"

// Serves reports whether a host and port, in canonical form, are the destination's.
func (d Destination) Serves(host string, port int) bool {
	if port != d.Port && (d.Port != 0 || port != 443 && port != 80) {
		return false
	}
	if d.Subdomains {
		return strings.HasSuffix(host, "."+d.Host)
	}
	return host == d.Host
}

// Covers reports whether a canonical path is the destination's.
func (d Destination) Covers(path string) bool {
	if d.Suffix != "" {
		return len(path) > len(d.Suffix) && strings.HasSuffix(path, d.Suffix)
	}
	return sandbox.Within(path, d.Prefix)
}

// claim is a destination and the table that named it.
type claim struct {
	Destination
	table string
}

func readDestinations(t *table) []Destination {
	entries := t.strings("destinations")
	if len(entries) == 0 {
		t.fail("destinations", `names no host; write destinations = ["api.example.com"]`)
	}
	var all []Destination
	for _, entry := range entries {
		d, problem := parseDestination(entry)
		if problem != "" {
			t.failEntry("destinations", entry, "%q %s", entry, problem)
			continue
		}
		if len(t.claims) == maxEntries {
			t.failEntry("destinations", entry, "the box has more than %d destinations; cover some with *.domain", maxEntries)
			break
		}
		for _, other := range t.claims {
			if d.overlaps(other.Destination) {
				t.failEntry("destinations", entry, "%q overlaps %q of [%s]; narrow one by port or path", entry, other.Text, other.table)
				break
			}
		}
		t.claims = append(t.claims, claim{d, t.key.String()})
		all = append(all, d)
	}
	return all
}

func parseDestination(text string) (d Destination, problem string) {
	if strings.Contains(text, "://") {
		return d, "is a URL; leave out the scheme, as in api.example.com/v1"
	}
	host, path, _ := strings.Cut(text, "/")
	d.Text = text
	if name, port, err := net.SplitHostPort(host); err == nil {
		if host, d.Port = name, portNumber(port); d.Port == 0 {
			return d, "has no valid port; write one from 1 to 65535"
		}
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	d.Host, d.Subdomains = strings.CutPrefix(host, "*.")
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		d.Host = address.Unmap().String()
	} else if d.Host == "" || d.Host == "*" {
		return d, "matches every host, or none; name the host that may have the secret"
	} else if !madeOf(d.Host, "._-") || strings.Contains("."+d.Host+".", "..") {
		return d, "is not a host; write host, host:port or *.domain, in ASCII (xn-- for other letters)"
	}
	if suffix, ok := strings.CutPrefix(path, "*/"); ok {
		d.Suffix = "/" + suffix
	} else if path != "*" {
		d.Prefix = strings.TrimRight("/"+path, "/")
	}
	if rest := d.Prefix + d.Suffix; strings.ContainsAny(rest, "*?# ") || strings.ContainsFunc(rest, unicode.IsControl) {
		return d, "has a path that cannot match; write host/prefix or host/*/suffix"
	}
	for _, part := range []*string{&d.Prefix, &d.Suffix} {
		if *part == "" {
			continue
		}
		var err error
		if *part, err = canonical.Path(*part); err != nil {
			return d, "has a path that cannot match: " + err.Error()
		}
	}
	return d, ""
}

// overlaps reports whether some request matches both.
func (d Destination) overlaps(o Destination) bool {
	under := func(a, b Destination) bool { return b.Subdomains && strings.HasSuffix(a.Host, "."+b.Host) }
	standard := func(port int) bool { return port == 443 || port == 80 }
	hosts := d.Host == o.Host && d.Subdomains == o.Subdomains || under(d, o) || under(o, d)
	ports := d.Port == o.Port || d.Port == 0 && standard(o.Port) || o.Port == 0 && standard(d.Port)
	prefixes := strings.HasPrefix(d.Prefix+"/", o.Prefix+"/") || strings.HasPrefix(o.Prefix+"/", d.Prefix+"/")
	suffixes := strings.HasSuffix(d.Suffix, o.Suffix) || strings.HasSuffix(o.Suffix, d.Suffix)
	return hosts && ports && prefixes && suffixes
}
