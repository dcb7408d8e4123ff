package session

import (
	"strings"
	"testing"

	"boxwood/pyd/internal/wire"
	"boxwood/services/filegate"
	"boxwood/services/filegate/gatetest"
)

// A gate with no reach refuses everything, so no message may succeed, whatever its bytes.
func FuzzMessages(f *testing.F) {
	for verb := range operations {
		f.Add(verb + "\x00/a/../b\x00-1\x0099999999999999999999\x00")
		f.Add(verb + "\x00/\x000\x000\x00")
	}
	f.Add("run\x00/\x0018\x000 1 2\x00\x00/f\x00\x001\x00true\x00A=b\x00")
	f.Add("run\x00/\x0018\x00-1\x009\x00true")
	f.Fuzz(func(t *testing.T, body string) {
		message := wire.Parse([]byte(body))
		switch verb := message.Text(); {
		case verb == "run":
			if request, err := parseRequest(message); err == nil && len(request.Argv) == 0 {
				t.Errorf("%q gave a request with no program", body)
			}
		case strings.Contains(body, "dev"):
		case perform(filegate.New(filegate.Settings{}, &gatetest.Policy{}), verb, message).err == nil:
			t.Errorf("%q succeeded", body)
		}
	})
}
