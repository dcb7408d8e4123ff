package session

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"boxwood/mcpd/internal/frame"
)

func TestOnlySoManyRequestsMayBeGivenUp(t *testing.T) {
	s := NewServer("far", time.Hour, nil).Session("")
	giveUp := func(id int) error {
		ping := frame.Frame{ID: fmt.Append(nil, id), Method: "ping"}
		call, err := s.Open(t.Context(), ping, Origin{})
		if err == nil && (s.Decide(call, ping, Origin{}) != nil || !s.Abandon(call)) {
			t.Fatalf("request %d was not relayed", id)
		}
		return err
	}
	for id := range maxAbandoned {
		if err := giveUp(id); err != nil {
			t.Fatal(id, err)
		}
	}
	if err := giveUp(-1); err == nil || !strings.Contains(err.Error(), "too many requests") {
		t.Errorf("past the limit: %v", err)
	}
	if late, err := s.FromServer(t.Context(), []byte(`{"id":0,"result":{}}`)); late != nil || err != nil || giveUp(-1) != nil {
		t.Errorf("a late answer gave %s, %v, or made no room", late, err)
	}
}
