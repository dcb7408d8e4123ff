// Package frame reads JSON-RPC frames without changing them. A frame that FromClient accepts means the
// same to any JSON parser, so the bytes that are relayed are the request that was decided.
package frame

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxBytes is the largest frame, in either direction.
const MaxBytes = 32 << 20

// ErrTooLarge is a frame past MaxBytes.
var ErrTooLarge = errors.New("the frame is larger than 32 MiB")

// Frame is a request, a notification or a response. Its values are slices of Bytes.
type Frame struct {
	Bytes  []byte
	ID     jsontext.Value // nil in a notification, and for a null id
	Method string         // empty in a response
	Params Object
	Result Object
	Failed bool // a response with an error
}

// Key is the same for two ids if a peer could take them for the same: a JavaScript server answers 1.0
// as 1, and rounds integers past 2^53.
func Key(id jsontext.Value) string {
	if id.Kind() == '"' {
		return "s" + text(id)
	}
	number, _ := strconv.ParseFloat(string(id), 64)
	if number == 0 {
		return "0" // also for -0
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

// FromClient reads a frame of the agent's. With an error, the frame holds as much of its id as is known.
func FromClient(data []byte) (Frame, error) {
	f, envelope, err := parse(data)
	if err != nil {
		return f, err
	}
	if text(envelope["jsonrpc"]) != "2.0" {
		return f, errors.New(`jsonrpc must be "2.0"`)
	}
	if strings.ContainsFunc(f.Method, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return f, errors.New("method must be printable ASCII")
	}
	for _, known := range []string{"tools/call", "tools/list", "prompts/get", "resources/read"} {
		if f.Method != known && strings.EqualFold(f.Method, known) {
			return f, Ambiguous(f.Method, known)
		}
	}
	if f.Method != "" && envelope["id"].Kind() == 'n' {
		return f, errors.New("a request's id must not be null")
	}
	if kind := envelope["params"].Kind(); kind != 0 && kind != '{' && kind != 'n' {
		return f, errors.New("params must be an object")
	}
	if f.Method == "completion/complete" {
		if err := ObjectOf(f.Params["ref"]).names(); err != nil {
			return f, err
		}
	}
	return f, errors.Join(f.Params.names(), f.Params.Spelled("arguments", "ref", "requestId", "task", "_meta"))
}

// names checks the members that say what a request is about.
func (o Object) names() error {
	// The policy would see no name at all, where JavaScript takes ["a"] for "a".
	for _, member := range []string{"name", "uri"} {
		if o.Has(member) && o[member].Kind() != '"' {
			return errors.New(member + " must be a string")
		}
	}
	return o.Spelled("name", "uri")
}

// FromServer reads a frame of a server's. It allows the lone surrogates that JavaScript leaves when it
// cuts a string short.
func FromServer(data []byte) (Frame, error) {
	f, _, err := parse(data, jsontext.AllowInvalidUTF8(true))
	return f, err
}

// Ambiguous words the refusal of a name that one parser takes for another, and the next does not.
func Ambiguous(written, known string) error {
	return fmt.Errorf("the frame could be read two ways: %.64q may be taken for %.64q", written, known)
}

func parse(data []byte, options ...jsontext.Options) (Frame, Object, error) {
	f := Frame{Bytes: data}
	if jsontext.Value(data).Kind() == '[' {
		return f, nil, errors.New("batches are not supported; send one request at a time")
	}
	envelope, err := read(data, map[string]*Object{"params": &f.Params, "result": &f.Result}, options...)
	kind := envelope["id"].Kind()
	if kind == '"' || kind == '0' {
		f.ID = envelope["id"]
	}
	f.Method = text(envelope["method"])
	f.Failed = envelope.Has("error")
	answers := f.Failed || envelope["result"] != nil
	switch {
	case err != nil:
		return f, nil, err
	case f.ID == nil && envelope.Has("id"):
		return f, nil, errors.New("id must be a string or a number")
	case answers == (envelope["method"] != nil), !answers && f.Method == "", f.Failed && envelope.Has("result"):
		return f, nil, errors.New("a frame must have one of method, result and error")
	}
	return f, envelope, envelope.Spelled("jsonrpc", "id", "method", "params", "result", "error")
}

// IsJSON reports whether data is JSON at all, however ambiguous.
func IsJSON(data []byte) bool {
	return jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
