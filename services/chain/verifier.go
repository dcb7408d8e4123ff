package chain

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
)

// Problem says what is wrong with a record, in words that follow "record N".
type Problem string

// The problems that a Verifier finds.
const (
	Changed   Problem = "was changed"
	Removed   Problem = "was removed"
	Reordered Problem = "is out of order"
	Repeated  Problem = "is repeated"
	Added     Problem = "was added after the box had stopped"
	CutOff    Problem = "was cut off"
	Rewritten Problem = "or one after it was rewritten"
	Untrusted Problem = "is signed by a key that is not trusted"
)

// Fault names the first record that does not verify.
type Fault struct {
	N       uint64  `json:"record"`
	Problem Problem `json:"problem"`
	Detail  string  `json:"detail,omitempty"`
	// File and Line say where, when the lines came from a file.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (f *Fault) Error() string {
	text := fmt.Sprintf("record %d %s", f.N, f.Problem)
	if f.Detail != "" {
		text += ": " + f.Detail
	}
	if f.File != "" {
		text = fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
	}
	return text
}

// Summary is what a Verifier has accepted.
type Summary struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	// Signed is the last record that a trusted signature covers. Those after it are only chained.
	Signed uint64 `json:"signed"`
	Hash   Hash   `json:"hash"`
}

// Verifier checks a stream line by line, in constant memory. Give it every line, and then call End.
type Verifier struct {
	keys   Keys
	seal   *Seal
	stream bool
	at     Position
	first  uint64
	signed uint64
	// fault is the first one found. A record that seems removed may yet turn up, so that verdict waits for End.
	fault *Fault
	// unfinished becomes the fault if the stream does not end with that line.
	unfinished *Fault
	file       string
	line       int
}

// NewVerifier trusts the given keys. Without a seal, the stream may start at any file's first line and end anywhere.
func NewVerifier(keys Keys, seal *Seal) *Verifier {
	v := &Verifier{keys: keys, seal: seal}
	if seal != nil && !keys.Has(seal.Key) {
		v.fail(seal.N, Untrusted, "the seal's key is "+Fingerprint(seal.Key))
	}
	return v
}

// NewStreamVerifier is for a copy whose keeper vouches for the sender and drops old lines. The first line
// given is the start, whichever it is, and any key may sign.
func NewStreamVerifier() *Verifier { return &Verifier{stream: true} }

// InFile says that the next line given is the one after line number `line` of a file, for faults to name.
func (v *Verifier) InFile(path string, line int) { v.file, v.line = path, line }

// Line checks the next line. It returns a *Fault or a NewerFormatError once the outcome is settled.
func (v *Verifier) Line(line []byte) error {
	v.line++
	v.fault = cmp.Or(v.fault, v.unfinished)
	body, link, err := Split(line)
	switch {
	case errors.As(err, new(NewerFormatError)):
		return err
	case v.fault != nil:
		if v.fault.Problem == Removed && link.N == v.fault.N {
			v.fault.Problem, v.fault.Detail = Reordered, fmt.Sprintf("it comes after record %d", v.at.N)
		}
		if v.fault.Problem == Removed {
			v.at.N = max(v.at.N, link.N)
		}
	case err != nil:
		v.fail(v.next(), Changed, err.Error())
	default:
		v.follow(body, link)
	}
	if v.fault == nil || v.fault.Problem == Removed {
		return nil
	}
	return v.fault
}

func (v *Verifier) next() uint64 {
	if v.first == 0 && v.seal != nil {
		return v.seal.First
	}
	return v.at.N + 1
}

func (v *Verifier) follow(body []byte, link Link) {
	// Lines from before the seal's first may remain: retention moves the seal before it deletes them.
	if v.first == 0 && link.Prev != nil && (v.seal == nil || link.N <= v.seal.First) {
		v.at, v.first = Position{link.N - 1, *link.Prev}, link.N
		v.signed = v.at.N
	}
	if v.first == 0 && v.stream {
		v.at, v.first, v.signed = link.Position, link.N, link.N-1
		v.checkSignatures(body, link)
		return
	}
	want, intact := v.next(), v.at.Next(body).Hash == link.Hash
	switch {
	case link.N > want && !intact:
		v.fail(want, Removed, fmt.Sprintf("record %d is in its place", link.N))
		v.at.N = link.N
	case link.N < want && !intact:
		v.fail(link.N, Repeated, fmt.Sprintf("it comes again in place of record %d", want))
	case link.N != want || !intact || v.first == 0 || link.Prev != nil && *link.Prev != v.at.Hash:
		v.fail(want, Changed, "")
	default:
		v.at = link.Position
		v.checkSignatures(body, link)
	}
}

func (v *Verifier) checkSignatures(body []byte, link Link) {
	for _, key := range []ed25519.PublicKey{formerKey(body), link.Key} {
		if key != nil && !v.stream && !v.keys.Has(key) {
			v.fail(link.N, Untrusted, Fingerprint(key))
			return
		}
	}
	sealedHere := v.seal != nil && v.seal.N == link.N
	switch {
	case link.Signature != nil && !signedBy(link.Key, link.checkpointText(), link.Signature):
		v.fail(v.signed+1, Rewritten, fmt.Sprintf("the checkpoint at record %d does not match", link.N))
	case sealedHere && v.seal.Hash != link.Hash:
		v.fail(v.signed+1, Rewritten, fmt.Sprintf("the seal at record %d does not match", link.N))
	case v.seal != nil && v.seal.Closed && link.N > v.seal.N:
		v.fail(link.N, Added, "")
	case link.Signature != nil || sealedHere:
		v.signed = link.N
	}
}

func (v *Verifier) fail(n uint64, problem Problem, detail string) {
	v.fault = &Fault{N: n, Problem: problem, Detail: detail, File: v.file, Line: v.line}
}

// End returns what was verified, or the first *Fault.
func (v *Verifier) End() (Summary, error) {
	if v.fault == nil && v.seal != nil && v.next() <= v.seal.N {
		v.line++
		v.fail(v.next(), CutOff, fmt.Sprintf("the seal says that the records go on to %d", v.seal.N))
	}
	if v.seal != nil && v.seal.Closed {
		v.fault = cmp.Or(v.fault, v.unfinished)
	}
	if v.fault != nil {
		return Summary{}, v.fault
	}
	return Summary{First: v.first, Last: v.at.N, Signed: v.signed, Hash: v.at.Hash}, nil
}
