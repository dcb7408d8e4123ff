package remote

import (
	"strconv"
	"testing"

	"boxwood/bus"
)

func TestOnlyTheMostRecentSessionsAreRemembered(t *testing.T) {
	s := New([]bus.MCPServer{{Name: "a"}}, nil)
	used, unused := s.session("a", "used"), s.session("a", "unused")
	for i := range 1024 - 2 {
		s.session("a", strconv.Itoa(i))
	}
	if s.session("a", "used") != used {
		t.Error("a session within the limit was forgotten")
	}
	s.session("a", "one too many")
	if s.session("a", "used") != used || s.session("a", "unused") == unused {
		t.Error("the session that was forgotten is not the one longest out of use")
	}
}
