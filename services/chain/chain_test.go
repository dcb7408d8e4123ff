package chain_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"boxwood/services/chain"
)

var (
	key      = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, 32))
	stranger = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{2}, 32))
)

func public(key ed25519.PrivateKey) ed25519.PublicKey { return key.Public().(ed25519.PublicKey) }

// write chains n lines, of which every fifth is a checkpoint.
func write(w *chain.Writer, n int, text string) (lines [][]byte) {
	for range n {
		lines = append(lines, w.Append(nil, fmt.Appendf(nil, `{"seq":%d,"text":%q}`, w.N+1, text), w.N%5 == 4))
	}
	return lines
}

func sealed(n int) ([][]byte, *chain.Seal) {
	w := chain.NewWriter(chain.Position{}, key, nil)
	lines := write(&w, n, `a ,"chain":{"n":1} in the agent's text`)
	return lines, &chain.Seal{First: 1, Position: w.Position, Closed: true, Key: public(key)}
}

func verify(lines [][]byte, seal *chain.Seal) (chain.Summary, error) {
	v := chain.NewVerifier(chain.Keys{public(key)}, seal)
	if err := v.Read(bytes.NewReader(bytes.Join(lines, nil))); err != nil {
		return chain.Summary{}, err
	}
	return v.End()
}

func wantFault(t rapid.TB, err error, n int, problem chain.Problem) {
	t.Helper()
	fault, _ := errors.AsType[*chain.Fault](err)
	if fault == nil || fault.N != uint64(n) || fault.Problem != problem {
		t.Fatalf("got %v, want: record %d %s", err, n, problem)
	}
}

func TestEachKindOfTamperingNamesItsFirstRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 14).Draw(t, "lines")
		lines, seal := sealed(n)
		if summary, err := verify(lines, seal); err != nil || summary.Signed != uint64(n) {
			t.Fatalf("untouched: %+v, %v", summary, err)
		}
		i := rapid.IntRange(0, n-2).Draw(t, "line")
		j := rapid.IntRange(i+1, n-1).Draw(t, "later line")
		check := func(changed [][]byte, n int, problem chain.Problem) {
			_, err := verify(changed, seal)
			wantFault(t, err, n, problem)
		}
		edited, swapped := slices.Clone(lines), slices.Clone(lines)
		edited[j] = bytes.Replace(lines[j], []byte("agent"), []byte("Agent"), 1)
		swapped[i], swapped[j] = lines[j], lines[i]
		check(edited, j+1, chain.Changed)
		check(swapped, i+1, chain.Reordered)
		check(slices.Concat(lines[:i], lines[j:]), i+1, chain.Removed)
		check(lines[:i], i+1, chain.CutOff)
		check(slices.Concat(lines[:j], [][]byte{lines[j][:20]}), j+1, chain.CutOff)
		check(slices.Insert(slices.Clone(lines), j, lines[i]), i+1, chain.Repeated)
		check(slices.Insert(slices.Clone(lines), j, []byte("{}\n")), j+1, chain.Changed)
	})
}

func TestNoByteCanChangeUnnoticed(t *testing.T) {
	lines, seal := sealed(5)
	whole := bytes.Join(lines, nil)
	for i := range whole {
		for _, bit := range []byte{0x01, 0x20} {
			changed := bytes.Clone(whole)
			changed[i] ^= bit
			if _, err := verify([][]byte{changed}, seal); err == nil {
				t.Fatalf("byte %d changed unnoticed:\n%s", i, changed)
			}
		}
	}
	text := bytes.TrimSpace(seal.Sign(key))
	if _, err := chain.ParseSeal(text); err != nil {
		t.Fatal(err)
	}
	for i := range text {
		changed := bytes.Clone(text)
		changed[i] ^= 1
		if _, err := chain.ParseSeal(changed); err == nil {
			t.Fatalf("byte %d of the seal changed unnoticed: %s", i, changed)
		}
	}
}

func TestAChainRebuiltWithoutTheKeyFails(t *testing.T) {
	lines, seal := sealed(12)
	relink := func(from int) [][]byte {
		forged, at := slices.Clone(lines), chain.Position{}
		for i, line := range lines {
			body, link, _ := chain.Split(line)
			if i == from {
				body = bytes.Replace(body, []byte("agent"), []byte("Agent"), 1)
			}
			at = at.Next(body)
			link.Position = at
			forged[i] = link.Append(nil, body)
		}
		return forged
	}
	_, err := verify(relink(7), seal)
	wantFault(t, err, 6, chain.Rewritten)
	_, err = verify(relink(11), seal)
	wantFault(t, err, 11, chain.Rewritten)

	w := chain.NewWriter(seal.Position, stranger, nil)
	added := slices.Concat(lines, write(&w, 1, "forged"))
	_, err = verify(added, seal)
	wantFault(t, err, 13, chain.Added)
	seal.Closed = false
	if summary, err := verify(added, seal); err != nil || summary.Signed != 12 || summary.Last != 13 {
		t.Fatalf("a running box's latest line: %+v, %v", summary, err)
	}
}

func TestALineWithNoNewlineCannotBeSlippedIn(t *testing.T) {
	lines, seal := sealed(4)
	forged := []byte(`{"forged":true}`)
	_, err := verify(append(lines, forged), seal)
	wantFault(t, err, 5, chain.Changed)

	v := chain.NewVerifier(chain.Keys{public(key)}, seal)
	err = errors.Join(v.Read(bytes.NewReader(slices.Concat(lines[0], forged))), v.Read(bytes.NewReader(bytes.Join(lines[1:], nil))))
	wantFault(t, err, 2, chain.Changed)
}

func TestSigningOnDoesNotLaunderAStrangersChain(t *testing.T) {
	w := chain.NewWriter(chain.Position{}, stranger, nil)
	lines := write(&w, 3, "forged, and too short for a checkpoint")
	w = chain.NewWriter(w.Position, key, public(stranger))
	lines = append(lines, write(&w, 3, "real")...)
	_, err := verify(lines, &chain.Seal{First: 1, Position: w.Position, Key: public(key)})
	wantFault(t, err, 4, chain.Untrusted)
}

func TestAStreamMayStartAnywhere(t *testing.T) {
	lines, _ := sealed(10)
	v := chain.NewStreamVerifier()
	for _, line := range lines[3:] {
		if err := v.Line(line); err != nil {
			t.Fatal(err)
		}
	}
	if summary, err := v.End(); err != nil || summary.First != 4 || summary.Signed != 10 {
		t.Fatalf("%+v, %v", summary, err)
	}
}

// The docs tell an auditor how to check a line with nothing of Boxwood's.
func TestTheDocumentedRecipe(t *testing.T) {
	lines, _ := sealed(5)
	var hash [32]byte
	for _, line := range lines {
		hash = sha256.Sum256(append(hash[:], line[:bytes.LastIndex(line, []byte(`,"chain":`))]...))
	}
	var last struct{ Chain struct{ Signature []byte } }
	err := json.Unmarshal(lines[4], &last)
	if err != nil || !ed25519.Verify(public(key), fmt.Appendf(nil, "boxwood checkpoint\n5\n%x\n", hash), last.Chain.Signature) {
		t.Fatalf("%v: %s", err, lines[4])
	}
}

func TestALaterFormatIsNotCalledTampering(t *testing.T) {
	lines, seal := sealed(1)
	_, err := verify([][]byte{bytes.Replace(lines[0], []byte(`"format":1`), []byte(`"format":2`), 1)}, seal)
	if err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Fatal(err)
	}
}

func TestKeyFilesAsEditorsSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clé privée.pem")
	text := "\ufeff" + strings.ReplaceAll(string(chain.PrivatePEM(key)), "\n", "\r\n")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if read, err := chain.ReadPrivateKey(path); err != nil || !read.Equal(key) {
		t.Fatal(err)
	}
	if _, err := chain.ReadKeys(path); err == nil || !strings.Contains(err.Error(), "--print-key") {
		t.Fatalf("a private key passed for a public one: %v", err)
	}
}

func FuzzSplit(f *testing.F) {
	lines, _ := sealed(5)
	for _, line := range lines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		body, link, err := chain.Split(line)
		if again := link.Append(nil, body); err == nil && !bytes.Equal(bytes.TrimSuffix(line, []byte("\n")), again[:len(again)-1]) {
			t.Fatalf("%q was read as %q", line, again)
		}
	})
}
