package records

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// trace places a record among the spans of the agent, or of whatever started the box.
type trace struct{ id, parent, span string }

// parseTraceparent reads a W3C trace context. The agent writes it, so it is a hint: one that is malformed
// is ignored, and one that says "not sampled" hides nothing.
func parseTraceparent(header string) (trace, bool) {
	parts := strings.SplitN(header, "-", 5)
	if len(parts) < 4 || parts[0] == "ff" || parts[0] == "00" && len(parts) > 4 {
		return trace{}, false
	}
	for i, digits := range []int{2, 32, 16, 2} {
		isID := digits > 2
		if len(parts[i]) != digits || strings.Trim(parts[i], "0123456789abcdef") != "" || isID && strings.Trim(parts[i], "0") == "" {
			return trace{}, false
		}
	}
	return trace{id: parts[1], parent: parts[2]}, true
}

// derivedID makes an identifier that is the same for every target, and when a record is sent again.
func derivedID(run string, seq uint64, size int) string {
	sum := sha256.Sum256(strconv.AppendUint([]byte(run+"/"), seq, 10))
	return hex.EncodeToString(sum[:size])
}
