package records

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValue is the most bytes of a value that comes from the agent.
const maxValue = 4 << 10

const truncated = "… (truncated)"

// attributes are the elements of an OTLP JSON list of attributes. They are written directly because two
// records go out for every decision; the tests read them back with OpenTelemetry's own parser.
type attributes []byte

// key starts an attribute, which end finishes.
func (a *attributes) key(key string) {
	if len(*a) > 0 {
		*a = append(*a, ',')
	}
	*a = append(quote(append(*a, `{"key":`...), key), `,"value":{`...)
}

func (a *attributes) end() { *a = append(*a, "}}"...) }

// text adds a string, unless it is empty, cut to the limit.
func (a *attributes) text(key, value string) { a.whole(key, cut(value)) }

// whole adds a string of any length, unless it is empty.
func (a *attributes) whole(key, value string) {
	if value != "" {
		a.key(key)
		*a = quote(append(*a, `"stringValue":`...), value)
		a.end()
	}
}

func (a *attributes) number(key string, value int64) {
	a.key(key)
	*a = append(strconv.AppendInt(append(*a, `"intValue":"`...), value, 10), '"')
	a.end()
}

// flag adds a boolean if it is true.
func (a *attributes) flag(key string, value bool) {
	if value {
		a.key(key)
		*a = append(*a, `"boolValue":true`...)
		a.end()
	}
}

// list adds strings, unless there are none.
func (a *attributes) list(key string, values []string) {
	if len(values) == 0 {
		return
	}
	a.key(key)
	*a = append(*a, `"arrayValue":{"values":[`...)
	for _, value := range values {
		*a = append(quote(append(*a, `{"stringValue":`...), cut(value)), "},"...)
	}
	*a = append((*a)[:len(*a)-1], "]}"...)
	a.end()
}

func quote(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // invalid UTF-8 is reported, and replaced
	return dst
}

func cut(value string) string {
	if len(value) <= maxValue {
		return value
	}
	return strings.ToValidUTF8(value[:maxValue-len(truncated)], "") + truncated
}
