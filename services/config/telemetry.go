package config

import (
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"boxwood/services/sandbox"
)

// Telemetry is a [telemetry.NAME] table.
type Telemetry struct {
	Name         string
	Kind         string   // "file" or "otlp"
	Destination  string   // an absolute path, or a URL
	Include      []string // of "deny", "permit" and "trace"; all three by default
	SecretEnv    string   // NAME of secret.ref = "env://NAME"
	SecretHeader string
}

// History is the [history] table.
type History struct {
	MaxAge     time.Duration
	MaxBytes   int64
	SigningKey string // a file; empty for the box's own key
}

// RecordFiles returns the files that the [telemetry] tables name.
func (c *Config) RecordFiles() []string {
	var files []string
	for _, target := range c.Telemetry {
		if target.Kind == "file" {
			files = append(files, target.Destination)
		}
	}
	return files
}

// LocateRecords is Locate, with Telemetry and History too.
func LocateRecords(file string) (*Config, error) {
	root, err := open(file)
	if err != nil {
		return nil, err
	}
	readIdentity(root)
	root.config.Telemetry, root.config.History = readTelemetry(root), readHistory(root.table("history"))
	return root.result()
}

func readTelemetry(root *table) []Telemetry {
	var targets []Telemetry
	for _, t := range root.tables("telemetry") {
		t.require("kind", `"file" or "otlp"`)
		t.require("destination", `"~/records.jsonl" or "https://collector.example.com:4318"`)
		target := Telemetry{Name: t.label(), Kind: t.choice("kind", "file", "otlp"), Include: readInclude(t)}
		if target.Kind == "file" {
			t.forbid(`is for kind = "otlp"`, "secret")
			target.Destination = readRecordFile(t)
			if slices.ContainsFunc(targets, func(other Telemetry) bool { return other.Destination == target.Destination }) {
				t.fail("destination", "%q is another target's too; give each its own file", target.Destination)
			}
		} else {
			readCollector(t, &target)
		}
		targets = append(targets, target)
	}
	return targets
}

func readInclude(t *table) []string {
	narrowing := []string{"deny", "permit", "trace"}
	words := t.strings("include")
	if !t.has("include") {
		return narrowing
	}
	if len(words) == 0 {
		t.fail("include", "is empty, so nothing would reach the target; name some of deny, permit and trace, or remove it")
	}
	for _, word := range words {
		if !slices.Contains(narrowing, word) && word != "logs" && word != "metrics" {
			t.failEntry("include", word, "%q is not known; use deny, permit, trace, logs or metrics", word)
		}
	}
	return slices.DeleteFunc(narrowing, func(word string) bool { return !slices.Contains(words, word) })
}

func readRecordFile(t *table) string {
	path, boxDir := t.path("destination", ""), t.config.BoxDir
	if sandbox.Within(path, boxDir) && !sandbox.Within(filepath.Dir(path), filepath.Join(boxDir, "private")) {
		t.fail("destination", "%q is in box_dir but not in its private folder; move it there, or out of box_dir", path)
	} else if sandbox.Within(path, filepath.Join(boxDir, "private", "history")) {
		t.fail("destination", "%q is in the box's history; name a file elsewhere", path)
	} else if isDir(path) {
		t.fail("destination", "%q is a folder; name a file", path)
	}
	return path
}

func readCollector(t *table, target *Telemetry) {
	target.Destination = t.string("destination", "")
	if u, err := url.Parse(target.Destination); err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		t.fail("destination", `is not a collector's address; write "https://HOST:PORT", and put any credential in secret.ref`)
	}
	secret := t.table("secret")
	if !t.has("secret") {
		return
	}
	if u, err := url.Parse(target.Destination); err == nil && u.Scheme == "http" && !isLoopback(u.Hostname()) {
		t.fail("destination", "would carry the secret in the clear; use https")
	}
	variable, ok := strings.CutPrefix(secret.string("ref", ""), "env://")
	if !ok || variable == "" {
		secret.fail("ref", `is not a reference; put the secret in a variable, and write "env://NAME"`)
	}
	target.SecretEnv, target.SecretHeader = variable, secret.string("header", "Authorization")
	if !httpguts.ValidHeaderFieldName(target.SecretHeader) {
		secret.fail("header", "%q is not a header's name; write one such as x-api-key", target.SecretHeader)
	}
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func readHistory(t *table) History {
	return History{
		MaxAge:     t.duration("max_age", 90*24*time.Hour),
		MaxBytes:   t.size("max_size", 1<<30),
		SigningKey: t.file("signing_key"),
	}
}
