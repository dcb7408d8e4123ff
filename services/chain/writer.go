package chain

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
)

// checkpointEvery is the most lines from one checkpoint to the next.
const checkpointEvery = 1000

// formerKeyMember is added to the first line signed with a new key. It is hashed, so that a stream
// which someone rewrote and sealed with a key of their own does not come clean when the box signs on.
const formerKeyMember = `,"former_key":"`

// Writer turns JSON objects into chained lines. It does no I/O, and a copy of it is a point to roll back to.
type Writer struct {
	Position
	key     ed25519.PrivateKey
	former  ed25519.PublicKey
	opening bool
}

// NewWriter continues a stream after a position, which former, if not nil, last signed.
func NewWriter(after Position, key ed25519.PrivateKey, former ed25519.PublicKey) Writer {
	if former.Equal(key.Public()) {
		former = nil
	}
	return Writer{Position: after, key: key, former: former, opening: after.N == 0}
}

// OpenFile makes the next line fit to be the first of a file.
func (w *Writer) OpenFile() { w.opening = true }

// Append appends the line for object, which is compact JSON with at least one member.
// The line is a checkpoint if the caller asks for one or one is due.
func (w *Writer) Append(dst, object []byte, checkpoint bool) []byte {
	body := object[:len(object)-1]
	if w.former != nil {
		body = append(bytes.Clone(body), formerKeyMember...)
		body = append(base64.StdEncoding.AppendEncode(body, w.former), '"')
		w.former, checkpoint = nil, true
	}
	link := Link{Position: w.Next(body)}
	if w.opening {
		prev := w.Hash
		link.Format, link.Prev, w.opening = Format, &prev, false
	}
	if checkpoint || link.N%checkpointEvery == 0 {
		link.Key = w.key.Public().(ed25519.PublicKey)
		link.Signature = sign(w.key, link.checkpointText())
	}
	w.Position = link.Position
	return link.Append(dst, body)
}

// formerKey returns the key that a line's body names as having signed the lines before it, or nil.
func formerKey(body []byte) ed25519.PublicKey {
	size := len(formerKeyMember) + base64.StdEncoding.EncodedLen(ed25519.PublicKeySize) + len(`"`)
	text, found := bytes.CutPrefix(body[max(0, len(body)-size):], []byte(formerKeyMember))
	if !found {
		return nil
	}
	key, _ := base64.StdEncoding.AppendDecode(nil, bytes.TrimSuffix(text, []byte(`"`)))
	return key
}
