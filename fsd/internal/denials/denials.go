// Package denials keeps the text of recent refusals, for the shell to print after a tool.
package denials

import (
	"slices"
	"sync"
	"time"

	"boxwood/bus"
	"boxwood/services/link"
)

// kept is how many different refusals of one caller are remembered.
const kept = 10

// Log is safe for concurrent use.
type Log struct {
	mu     sync.Mutex
	recent map[string][]denial
}

type denial struct {
	text string
	at   time.Time
}

// Add notes a refusal.
func (l *Log) Add(caller, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recent == nil {
		l.recent = map[string][]denial{}
	}
	others := slices.DeleteFunc(l.recent[caller], func(d denial) bool { return d.text == text })
	l.recent[caller] = append(others[max(0, len(others)-kept+1):], denial{text, time.Now()})
}

// Answer serves one request of bus.ServiceDenials.
func (l *Log) Answer(conn *link.Conn) {
	defer conn.Close()
	var request bus.DenialsRequest
	files, err := conn.Receive(&request)
	link.CloseAll(files)
	if err == nil {
		_ = conn.Send(l.since(request.Caller, request.Since)) // the shell may have given up
	}
}

func (l *Log) since(caller string, start time.Time) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var texts []string
	for _, d := range l.recent[caller] {
		if !d.at.Before(start) {
			texts = append(texts, d.text)
		}
	}
	return texts
}
