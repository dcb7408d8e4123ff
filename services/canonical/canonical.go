// Package canonical gives a host and a path the one spelling that is both decided and forwarded, and
// refuses those that a server could take for something else.
package canonical

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// Target is where a connection goes.
type Target struct {
	Host string // a lower-case name with no final dot, or an address without brackets
	Port int
}

// String returns host:port.
func (t Target) String() string { return t.Authority(0) }

// Authority returns the value of a Host header, which leaves out the scheme's own port.
func (t Target) Authority(defaultPort int) string {
	host := t.Host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if t.Port == defaultPort {
		return host
	}
	return host + ":" + strconv.Itoa(t.Port)
}

const (
	maxHostBytes  = 253
	maxLabelBytes = 63
)

func isName(host string) bool {
	madeOf := func(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }
	var label string
	for label = range strings.SplitSeq(host, ".") {
		if label == "" || len(label) > maxLabelBytes || !madeOf(label, "abcdefghijklmnopqrstuvwxyz0123456789_-") {
			return false
		}
	}
	// The C library and browsers take 2130706433 and 0x7f.1 for addresses.
	digits, isHex := strings.CutPrefix(label, "0x")
	return len(host) <= maxHostBytes && !madeOf(label, "0123456789") && !(isHex && madeOf(digits, "0123456789abcdef"))
}

// ParseTarget reads host[:port]. With a defaultPort of 0 the port is required.
func ParseTarget(authority string, defaultPort int) (Target, error) {
	split := url.URL{Host: authority}
	port := defaultPort
	if text := split.Port(); text != "" {
		port, _ = strconv.Atoi(text) // only digits; an overflow is out of range below
	}
	if port < 1 || port > 65535 {
		return Target{}, fmt.Errorf("%q needs a port from 1 to 65535", authority)
	}
	host := split.Hostname()
	if strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
		return Target{}, fmt.Errorf("%q is not ASCII: send an international name in its xn-- form", host)
	}
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return Target{address.Unmap().String(), port}, nil
	}
	if !isName(host) {
		return Target{}, fmt.Errorf("%q is neither a host name nor an address in its usual form", host)
	}
	return Target{host, port}, nil
}

// Path decodes unreserved escapes, spells the others in upper case, escapes what may not stand in a
// path, and removes dot segments. Empty segments stay.
func Path(raw string) (string, error) {
	if raw == "" {
		return "/", nil
	}
	if raw[0] != '/' {
		return "", errors.New("the path does not start with a slash")
	}
	path, err := respell(raw)
	if err != nil {
		return "", err
	}
	if !strings.Contains(path, ".") {
		return path, nil
	}
	path = removeDotSegments(path)
	if strings.Contains(leniently.Replace(path)+"/", "/../") {
		return "", errors.New("the path hides a .. segment behind an escaped slash, a backslash or a semicolon")
	}
	return path, nil
}

// leniently ends a segment where some servers do, and others do not.
var leniently = strings.NewReplacer("%2F", "/", "%5C", "/", ";", "/;")

func respell(raw string) (string, error) {
	var out strings.Builder
	out.Grow(len(raw))
	for i := 0; i < len(raw); i++ {
		c, bare := raw[i], "-._~/!$&'()*+,;=:@[]"
		if c == '%' {
			digits := raw[i+1 : min(i+3, len(raw))]
			value, err := strconv.ParseUint(digits, 16, 8)
			if err != nil || len(digits) != 2 {
				return "", errors.New("the path has a % without two hexadecimal digits after it")
			}
			c, bare = byte(value), "-._~"
			i += 2
		}
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte(bare, c) >= 0 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String(), nil
}

// removeDotSegments is RFC 3986, section 5.2.4. path.Clean would also merge slashes.
func removeDotSegments(path string) string {
	segments := strings.Split(path[1:], "/")
	kept := make([]string, 0, len(segments))
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}
