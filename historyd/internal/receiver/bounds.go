package receiver

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
)

// The library's parsers take hundreds of bytes of memory for two of input, and that of JSON recurses
// without a limit. So a request's shape is checked before they see it.
const (
	maxDepth   = 100
	maxObjects = 250_000
)

var (
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errTooMany = fmt.Errorf("it has more than %d objects; send smaller batches", maxObjects)
)

func checkJSON(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for objects := 0; objects <= maxObjects; {
		token, err := decoder.ReadToken()
		switch {
		case err != nil || decoder.StackDepth() == 0:
			return err
		case decoder.StackDepth() > maxDepth:
			return errTooDeep
		case token.Kind() == '{':
			objects++
		}
	}
	return errTooMany
}

func checkProto(body []byte) error {
	if countMessages(body, 0) > maxObjects {
		return errTooMany
	}
	return nil
}

// countMessages has no schema, so it counts every field that could be a message, strings among them.
func countMessages(data []byte, depth int) (count int) {
	for len(data) > 0 && depth <= maxDepth {
		tag, tagSize := protowire.ConsumeVarint(data)
		if tagSize < 0 {
			break
		}
		number, kind := protowire.DecodeTag(tag)
		size := protowire.ConsumeFieldValue(number, kind, data[tagSize:])
		if size < 0 {
			break
		}
		if kind == protowire.BytesType {
			content, _ := protowire.ConsumeBytes(data[tagSize:])
			count += 1 + countMessages(content, depth+1)
		}
		data = data[tagSize+size:]
	}
	return count
}
