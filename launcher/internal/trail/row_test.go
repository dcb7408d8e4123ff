package trail

import (
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/services/vocabulary"
)

func TestARowShowsTheFieldsThatWereDecided(t *testing.T) {
	for fields, want := range map[string]string{
		`{"amount":20}`: `{"amount":20}, no rule forbids it`,
		`{}`:            "no rule forbids it",
	} {
		act := &vocabulary.Act{Action: vocabulary.MCPTool, Caller: vocabulary.Agent, Input: vocabulary.Input{Server: "bank", Tool: "pay", Fields: []byte(fields)}}
		row := Describe(&bus.Entry{Act: act, Verdict: &vocabulary.Verdict{Permit: true, Cause: vocabulary.Permitted}})
		if row.Subject != "bank/pay" || row.Note != want {
			t.Errorf("got %+v, want the note %s", row, want)
		}
	}
}

func TestALongTextIsCutAtACharacterAndSaysSo(t *testing.T) {
	fits := strings.Repeat("é", maxSubject/2)
	if got := Shorten(fits); got != fits {
		t.Errorf("a text that fits became %q", got)
	}
	if got, want := Shorten("a"+fits), "a"+fits[2:]+"… (1025 bytes)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
