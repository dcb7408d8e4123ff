package gateway

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"boxwood/services/vocabulary"
)

func TestANameIsResolvedOnlyAfterItsPermit(t *testing.T) {
	w := newWorld(t, hello)
	w.deny = func(act vocabulary.Act) bool { return act.Input.Host == "secret-data.test" || act.Input.Path == "/no" }
	w.expect("GET", "http://secret-data.test/", 403, "net:connect")
	w.expect("GET", "http://api.test/no", 403, "net:connect", "resolve api.test", "net:connect 192.0.2.1", "http:request")
	w.expect("GET", "http://API.test./", 200, "net:connect", "resolve api.test", "net:connect 192.0.2.1", "http:request", "dial 192.0.2.1:80", "response 200")
}

func TestEachAddressTriedIsJudged(t *testing.T) {
	w := newWorld(t, hello)
	w.names["api.test"] = []string{"2001:db8::1", "192.0.2.1", "192.0.2.2", "169.254.0.1"}
	w.deny = func(act vocabulary.Act) bool { return act.Input.IP == "192.0.2.1" }
	w.down = []string{"192.0.2.2:80"}
	w.expect("POST", "http://api.test/", 200, "net:connect", "resolve api.test", "net:connect 192.0.2.1", "net:connect 192.0.2.2", "http:request",
		"dial 192.0.2.2:80", "net:connect 169.254.0.1 "+addressFloor, "net:connect 2001:db8::1", "dial [2001:db8::1]:80", "response 200")
}

func TestNoPermitReachesTheFloors(t *testing.T) {
	w := newWorld(t, hello)
	for _, address := range []string{
		"169.254.169.254", "169.254.170.2", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "fe80::1", "febf::1", "fd00:ec2::254", "fd00:ec2::23",
		"fd20:ce::254", "168.63.129.16", "100.100.100.200", "192.0.0.192", "0.0.0.0", "0.1.2.3", "::", "224.0.0.1",
		"127.0.0.1", "127.8.8.8", "::1", "::ffff:127.0.0.1",
	} {
		w.names["api.test"] = []string{address}
		judged := netip.MustParseAddr(address).Unmap()
		refusal := "net:connect " + judged.String() + " " + addressFloor
		w.expect("GET", "http://api.test/", 403, "net:connect", "resolve api.test", refusal)
		if !judged.IsLoopback() {
			w.expect("GET", "http://"+netip.AddrPortFrom(netip.MustParseAddr(address), 80).String(), 403, "net:connect", refusal)
		}
	}
	for _, name := range []string{"metadata.google.internal", "localhost", "app.localhost"} {
		w.expect("GET", "http://"+name, 403, "net:connect "+addressFloor)
	}
	w.expect("GET", "http://2852039166/", 403)
	for _, name := range []string{"host.box.internal", "127.0.0.1"} {
		w.expect("GET", "http://"+name, 200, "net:connect", "net:connect 127.0.0.1", "http:request", "dial 127.0.0.1:80", "response 200")
	}
}

func TestOutcomesAreTruthful(t *testing.T) {
	drops := make(chan struct{}, 1)
	w := newWorld(t, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-drops:
			panic(http.ErrAbortHandler)
		default:
			hello(w, r)
		}
	})
	then := func(events ...string) []string {
		return append([]string{"net:connect", "resolve api.test", "net:connect 192.0.2.1", "http:request"}, events...)
	}
	const dial = "dial 192.0.2.1:80"

	w.down = []string{"192.0.2.1:80"}
	w.expect("POST", "http://api.test/", 502, then(dial, "error 0")...)
	w.down = nil

	drops <- struct{}{}
	w.expect("POST", "http://api.test/", 502, then(dial, "unknown 0")...)

	// net/http would send a GET again, unasked, when a kept connection drops it.
	w.expect("GET", "http://api.test/", 200, then(dial, "response 200")...)
	drops <- struct{}{}
	w.expect("GET", "http://api.test/", 200, then("unknown 0", "net:connect 192.0.2.1", "http:request", dial, "response 200")...)

	w.unrecorded = true
	if body := w.expect("GET", "http://api.test/", 502, then("response 200")...); body == "hello" {
		t.Error("the agent saw a result that the history lacks")
	}
}

func TestAReplyHeaderPastTheLimitIsWithheld(t *testing.T) {
	w := newWorld(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X", strings.Repeat("x", map[string]int{"/under": 1023 << 10, "/over": 1024 << 10}[r.URL.Path]))
	})
	asked := []string{"net:connect", "resolve api.test", "net:connect 192.0.2.1", "http:request"}
	w.expect("POST", "http://api.test/under", 200, append(asked, "dial 192.0.2.1:80", "response 200")...)
	w.expect("POST", "http://api.test/over", 502, append(asked, "unknown 0")...)
}
