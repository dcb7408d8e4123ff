package history

import (
	"bufio"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"boxwood/services/chain"
)

const bundleName = "bundle"

// ErrNothingToExport is the error for a range that holds no signed entry.
var ErrNothingToExport = errors.New("the history has no signed record in that range")

// A Bundle is a stretch of the history that has been verified. Written out, it is one line with a seal
// of its own and then the stored lines, and needs nothing else but the public key.
type Bundle struct {
	dir Dir
	// After and Last are the positions of the entry before the first, and of the last.
	After, Last chain.Position
	// Unsigned counts the entries of the range that are left out because no signature covers them yet.
	Unsigned uint64
}

// Bundle verifies the history, so that signing a part of it vouches for nothing new, and finds the range.
func (d Dir) Bundle(keys chain.Keys, r Range) (*Bundle, error) {
	summary, err := d.Verify(keys)
	if err != nil {
		return nil, err
	}
	first, err := d.position(r.From, r.Since)
	if err != nil {
		return nil, err
	}
	last := summary.Last
	if r.Through > 0 {
		last = min(last, r.Through)
	}
	if !r.Until.IsZero() {
		end, err := d.position(0, r.Until)
		if err != nil {
			return nil, err
		}
		last = min(last, end.N)
	}
	signed := min(last, summary.Signed)
	if signed <= first.N {
		return nil, ErrNothingToExport
	}
	end, err := d.position(signed+1, time.Time{})
	return &Bundle{d, first, end, last - signed}, err
}

// position returns that of the entry before the one that Seek finds.
func (d Dir) position(from uint64, since time.Time) (chain.Position, error) {
	cursor, err := d.Seek(from, since)
	if err != nil {
		return chain.Position{}, err
	}
	defer cursor.Close()
	return cursor.Position(), nil
}

// Write writes the bundle, sealed with a key.
func (b *Bundle) Write(w io.Writer, key ed25519.PrivateKey) error {
	cursor, err := b.dir.Cursor(b.After.N + 1)
	if err != nil {
		return err
	}
	defer cursor.Close()
	if cursor.Position() != b.After {
		return errors.New("the box has just pruned the start of that range; export again")
	}
	line, err := cursor.Next()
	if err != nil {
		return err
	}
	body, link, _ := chain.Split(line) // the cursor has checked it
	link.Format, link.Prev = chain.Format, &b.After.Hash
	seal := chain.Seal{Of: bundleName, First: link.N, Position: b.Last, Closed: true}
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(link.Append(seal.Sign(key), body)) // Flush reports it
	return errors.Join(cursor.CopyTo(out, b.Last.N), out.Flush())
}

// ErrNoBundle is the error for a file that does not start with a seal.
var ErrNoBundle = errors.New("the file does not start with a seal")

// VerifyBundle checks a file that Bundle.Write wrote.
func VerifyBundle(keys chain.Keys, path string) (chain.Summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return chain.Summary{}, err
	}
	defer file.Close()
	reader := bufio.NewReader(file)
	line, _ := reader.ReadSlice('\n') // a line that is cut short is no seal, or a bad one
	if !chain.IsSeal(line) {
		return chain.Summary{}, ErrNoBundle
	}
	seal, err := chain.ParseSeal(line)
	if err == nil && seal.Of != bundleName {
		err = chain.ErrBadSeal
	}
	if err != nil {
		return chain.Summary{}, fmt.Errorf("%s:1: %w", path, err)
	}
	verifier := chain.NewVerifier(keys, &seal)
	verifier.InFile(path, 1)
	if err := verifier.Read(reader); err != nil {
		return chain.Summary{}, err
	}
	return verifier.End()
}
