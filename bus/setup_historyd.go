package bus

import "time"

// HistorydSetup is historyd's Setup. historyd is Ready once the history has opened.
type HistorydSetup struct {
	BoxDir string `json:"box_dir"`
	Name   string `json:"name"`
	Run    string `json:"run"` // this run's ID
	// Traceparent is the trace context that the launcher was started in.
	Traceparent string        `json:"traceparent,omitzero"`
	MaxAge      time.Duration `json:"max_age"`
	MaxBytes    int64         `json:"max_bytes"`
	// SigningKey is the operator's Ed25519 private key. Without one, the box uses its own.
	SigningKey []byte `json:"signing_key,omitempty"`
	// Targets receive the records. With none, the box's own records.jsonl does.
	Targets []Target `json:"targets,omitempty"`
	// Fleet says that fleetd follows the journal, so that nothing is pruned before it has been sent.
	Fleet bool `json:"fleet,omitzero"`
}

// A Target is a place that records go to. One of File and URL is set.
type Target struct {
	Name    string   `json:"name"`
	Include []string `json:"include"`
	// File is a path, and also the name of the descriptor that is open on it for reading and appending.
	File string `json:"file,omitzero"`
	URL  string `json:"url,omitzero"`
	// Headers go with each request to the URL, and may hold a credential.
	Headers map[string]string `json:"headers,omitempty"`
}

// TelemetryListener names historyd's descriptor for the agent's own telemetry.
const TelemetryListener = "telemetry"
