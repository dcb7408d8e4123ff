package config

import "time"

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
