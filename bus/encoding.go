package bus

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"boxwood/services/vocabulary"
)

// A file name may hold any bytes. Rules and records see U+FFFD for those that
// are not UTF-8.
var encoding = jsontext.AllowInvalidUTF8(true)

// Marshal encodes a message or a journal entry, on one line.
func Marshal(message any) ([]byte, error) {
	var l line
	switch message := message.(type) {
	case Ask:
		l.text = make([]byte, 0, 192*len(message.Acts))
		l.ask(&message)
	case []Outcome:
		l.text = make([]byte, 0, 96*len(message))
		list(&l, message, l.outcome)
	default:
		return json.Marshal(message, encoding)
	}
	return l.text, l.err
}

// Unmarshal decodes what Marshal encoded.
func Unmarshal(data []byte, message any) error { return json.Unmarshal(data, message, encoding) }

// envelope is the form of every reply.
type envelope struct {
	Result any    `json:"result,omitzero"`
	Error  string `json:"error,omitzero"`
	// Held says that the request waits for something, and its sender should too.
	Held bool `json:"held,omitzero"`
}

// Result encodes a successful reply.
func Result(result any) []byte {
	if verdicts, ok := result.([]vocabulary.Verdict); ok {
		l := line{text: append(make([]byte, 0, 16+64*len(verdicts)), `{"result":`...)}
		list(&l, verdicts, l.verdict)
		return append(l.text, '}')
	}
	data, err := Marshal(envelope{Result: result})
	if err != nil {
		return Failure(err)
	}
	return data
}

// Failure encodes a reply that says why a request failed.
func Failure(err error) []byte {
	data, _ := Marshal(envelope{Error: err.Error()}) // a string always encodes
	return data
}

// Unreadable begins the failure of a request that will never decode, however often it is sent.
const Unreadable = "unreadable request: "

// Holding is the reply that keeps a sender waiting for the real one.
const Holding = `{"held":true}`

// A Refusal is a failure that the receiver of a request reported.
type Refusal string

func (r Refusal) Error() string { return string(r) }
