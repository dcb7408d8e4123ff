package config

import (
	"net/url"
	"slices"
	"strings"
)

// Fleet is the [fleet] table.
type Fleet struct {
	URL         string // one or more, separated by commas
	Credentials string // a NATS credentials file
	Owner       string
	CA          string // tls.ca
	Cert        string // tls.cert
	Key         string // tls.key
}

func readFleet(root *table) *Fleet {
	t := root.table("fleet")
	if !root.has("fleet") {
		return nil
	}
	t.require("url", `"tls://nats.example.com:4222"`)
	t.require("credentials", `"~/.config/boxwood/fleet.creds"`)
	t.require("owner", `"you@example.com"`)
	tls := t.table("tls")
	fleet := &Fleet{
		URL: t.string("url", ""), Credentials: t.file("credentials"), Owner: t.string("owner", ""),
		CA: tls.file("ca"), Cert: tls.file("cert"), Key: tls.file("key"),
	}
	for server := range strings.SplitSeq(fleet.URL, ",") {
		u, err := url.Parse(strings.TrimSpace(server))
		if err != nil || u.Host == "" || u.User != nil || !slices.Contains([]string{"nats", "tls"}, u.Scheme) {
			t.fail("url", `is not a cluster's address; write "tls://HOST:PORT" or "nats://HOST:PORT", with no password`)
		}
	}
	if fleet.Owner == "" {
		t.fail("owner", "is empty; name who answers for this box")
	}
	if (fleet.Cert == "") != (fleet.Key == "") {
		tls.fail("", "has one of cert and key; set both, or neither")
	}
	return fleet
}
