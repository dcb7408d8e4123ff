package chain

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// sealSize is one disk sector: a seal is overwritten in place, whole or not at all, even on a full disk.
const sealSize = 512

const (
	sealContext     = "boxwood seal\n"
	signatureMember = `,"signature":"`
)

// ErrBadSeal is the error for a seal that is malformed or does not match its signature.
var ErrBadSeal = errors.New("the seal is not as the box signed it")

// Seal says where a stream starts and ends. No checkpoint can be turned into a seal and each seal
// replaces the last, so a stream that is cut back to a checkpoint does not verify.
type Seal struct {
	Format int `json:"seal"`
	// Of names the stream, so that one seal cannot stand in for another by the same key.
	Of string `json:"of"`
	// First is the number of the first line that is kept.
	First uint64 `json:"first"`
	// Position is that of the last line covered.
	Position
	// Closed says that the writer has finished: no line may follow.
	Closed bool `json:"closed"`
	// Skip is how many bytes the first file held before the stream began; Size is where the last line ends in its file.
	Skip int64 `json:"skip,omitempty"`
	Size int64 `json:"size,omitempty"`
	// Source is, for a stream that is derived from another, the last line of the other that it covers.
	Source uint64 `json:"source,omitempty"`
	// Note is what the writer needs to carry on without reading the stream again.
	Note json.RawMessage `json:"note,omitempty"`
	// Key is set by Sign.
	Key ed25519.PublicKey `json:"key"`
}

// Sign returns the seal as one line of JSON.
func (s Seal) Sign(key ed25519.PrivateKey) []byte {
	s.Format, s.Key = Format, key.Public().(ed25519.PublicKey)
	text, _ := json.Marshal(s) // a Seal always encodes
	text = text[:len(text)-1]
	signature := sign(key, append([]byte(sealContext), text...))
	text = base64.StdEncoding.AppendEncode(append(text, signatureMember...), signature)
	return append(text, "\"}\n"...)
}

// Overwrite replaces the seal in a file.
func (s Seal) Overwrite(file *os.File, key ed25519.PrivateKey) error {
	_, err := file.WriteAt(fmt.Appendf(nil, "%-*s\n", sealSize-1, bytes.TrimSpace(s.Sign(key))), 0)
	return err
}

// IsSeal reports whether a line is meant as a seal.
func IsSeal(line []byte) bool { return bytes.HasPrefix(line, []byte(`{"seal":`)) }

// ParseSeal reads a seal and checks it against the key that it names. Whether to trust that key is the caller's question.
func ParseSeal(text []byte) (Seal, error) {
	var signed struct {
		Seal
		Signature []byte `json:"signature"`
	}
	err := json.Unmarshal(text, &signed)
	if signed.Format > Format {
		return Seal{}, NewerFormatError{signed.Format}
	}
	body, rest, _ := bytes.Cut(bytes.TrimSpace(text), []byte(signatureMember))
	if err != nil || string(rest) != base64.StdEncoding.EncodeToString(signed.Signature)+`"}` ||
		!signedBy(signed.Key, append([]byte(sealContext), body...), signed.Signature) {
		return Seal{}, ErrBadSeal
	}
	return signed.Seal, nil
}

// ReadSeal reads the seal in a file, which a running box may be overwriting. The file has the name that the seal gives.
func ReadSeal(path string) (Seal, error) {
	for attempt := 0; ; attempt++ {
		text, err := os.ReadFile(path)
		if err != nil {
			return Seal{}, err
		}
		line, _, _ := bytes.Cut(text, []byte("\n"))
		seal, err := ParseSeal(line)
		if err == nil && seal.Of == filepath.Base(path) {
			return seal, nil
		}
		if err == nil {
			return Seal{}, fmt.Errorf("%s: %w: it was made under the name %q", path, ErrBadSeal, seal.Of)
		}
		if attempt == 2 {
			return Seal{}, fmt.Errorf("%s: %w", path, err)
		}
		time.Sleep(time.Millisecond)
	}
}
