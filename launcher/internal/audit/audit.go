// Package audit decides what there is to verify, for a box or for a file that came from one, and whose
// signatures count.
package audit

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"boxwood/services/chain"
	"boxwood/services/config"
	"boxwood/services/history"
)

// A Result is the finding on one stream of records.
type Result struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	chain.Summary
	// Problem words the failure, and Fault gives its parts if it lies in a record.
	Problem string       `json:"problem,omitempty"`
	Fault   *chain.Fault `json:"fault,omitempty"`
	// Notes say what a success does not show.
	Notes []string `json:"notes,omitempty"`
}

func result(name string, summary chain.Summary, err error) Result {
	r := Result{Name: name, OK: err == nil, Summary: summary}
	if err != nil {
		r.Problem = err.Error()
		r.Fault, _ = errors.AsType[*chain.Fault](err)
	} else if r.Signed < r.Last {
		r.Notes = append(r.Notes, fmt.Sprintf("records %d to %d are chained but not signed yet: the box is running, or was killed", r.Signed+1, r.Last))
	}
	return r
}

// ErrNeverRun is the error for a box that has nothing stored.
var ErrNeverRun = errors.New("this box has no history: it has never run, or its history was removed")

// SigningKey returns the key that the box signs with: the operator's, or else its own.
func SigningKey(c *config.Config) (ed25519.PrivateKey, error) {
	if c.History.SigningKey != "" {
		return chain.ReadPrivateKey(c.History.SigningKey)
	}
	return history.In(c.BoxDir).OwnKey()
}

// OwnKeys returns the keys that a box says it has signed with. If the operator supplies the key, the
// last signature must be by that one: whoever can write box_dir can add to the list, but not sign with it.
func OwnKeys(c *config.Config) (chain.Keys, error) {
	dir := history.In(c.BoxDir)
	if files, _ := os.ReadDir(string(dir)); len(files) == 0 {
		return nil, ErrNeverRun
	}
	keys, err := chain.ReadKeys(dir.KeysFile())
	if err != nil || c.History.SigningKey == "" {
		return keys, err
	}
	key, err := SigningKey(c)
	if err != nil {
		return nil, err
	}
	if seal, err := dir.Seal(); err == nil && !seal.Key.Equal(key.Public()) {
		return nil, fmt.Errorf("the history is sealed by %s, not by history.signing_key; if that setting is new, run the box once",
			chain.Fingerprint(seal.Key))
	}
	return keys, nil
}

// Box verifies a box's history and its files of records.
func Box(c *config.Config, keys chain.Keys) []Result {
	dir := history.In(c.BoxDir)
	var streams []history.Records
	for _, file := range c.RecordFiles() {
		streams = append(streams, history.DeclaredRecords(file))
	}
	// A target that has neither a file nor a seal has not been used yet. A box always has some target.
	own := history.DefaultRecords(c.BoxDir)
	if !slices.Contains(c.RecordFiles(), own.File) || exists(dir.File(own.SealName)) && !exists(dir.File(history.TargetSealName(own.File))) {
		streams = append(streams, own)
	}
	others, _ := filepath.Glob(dir.File("target-*.seal"))
	streams = slices.DeleteFunc(streams, func(stream history.Records) bool {
		only := stream == own && len(others) == 0
		return !only && !exists(dir.File(stream.SealName)) && !exists(stream.File)
	})

	results := make([]Result, 1+len(streams))
	var checks sync.WaitGroup
	checks.Go(func() {
		summary, err := dir.Verify(keys)
		results[0] = result("history", summary, err)
	})
	for i, stream := range streams {
		checks.Go(func() { results[1+i] = records(dir, keys, stream, len(others) == 0) })
	}
	checks.Wait()
	return results
}

// records verifies a file of records. If it is the only target that the box has ever had, it must reach
// the end of the history, which shows when the file and its seal were put back to an earlier copy.
func records(dir history.Dir, keys chain.Keys, stream history.Records, only bool) Result {
	end, _ := dir.Seal() // its damage is the history's finding
	summary, err := dir.VerifyRecords(keys, stream)
	seal, _ := chain.ReadSeal(dir.File(stream.SealName))
	behind := err == nil && end.Closed && seal.Source < end.N
	lag := fmt.Sprintf("it ends at entry %d of the history's %d", seal.Source, end.N)
	if behind && only && seal.Closed {
		err = &chain.Fault{N: seal.N + 1, Problem: chain.CutOff, Detail: lag}
	}
	r := result(stream.File, summary, err)
	if behind && r.OK {
		r.Notes = append(r.Notes, lag)
	}
	if seal.Skip > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("its first %d bytes were there before the box first wrote to it, and are not covered", seal.Skip))
	}
	return r
}

// Path verifies a bundle, a file of records with the seal at sealPath if there is one, or a copy of a box_dir.
func Path(path, sealPath string, keys chain.Keys) ([]Result, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if !exists(string(history.In(path))) {
			return nil, fmt.Errorf("%s is not a box_dir: it has no private/history", path)
		}
		return Box(&config.Config{BoxDir: path}, keys), nil
	}
	if absolute, err := filepath.Abs(path); err == nil && sealPath == "" {
		boxDir := filepath.Dir(filepath.Dir(filepath.Dir(absolute)))
		if own := history.DefaultRecords(boxDir); own.File == absolute {
			return []Result{records(history.In(boxDir), keys, own, false)}, nil
		}
	}
	if sealPath != "" {
		older := filepath.Join(filepath.Dir(path), filepath.Base(history.DefaultRecords("").Older))
		summary, err := history.VerifyFiles(keys, sealPath, func() ([]string, error) { return []string{older, path}, nil })
		return []Result{copyResult(path, summary, err)}, nil
	}
	summary, err := history.VerifyBundle(keys, path)
	if errors.Is(err, history.ErrNoBundle) {
		summary, err = chain.Summary{}, fmt.Errorf("%s has no seal, so nothing shows where its records start and end; "+
			"a bundle has one as its first line, and for a file of records, name it with --seal", path)
	}
	return []Result{copyResult(path, summary, err)}, nil
}

// copyResult tells a copy that was converted as text on its way from one whose records were edited.
func copyResult(path string, summary chain.Summary, err error) Result {
	if err != nil && resaved(path) {
		err = fmt.Errorf("%s has CRLF line ends or a byte order mark, which no box writes; the signatures cover its very bytes, "+
			"so copy the original as a binary file", path)
	}
	return result(path, summary, err)
}

func resaved(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReaderSize(file, 64<<10).ReadSlice('\n') // whatever was read is enough
	return bytes.HasSuffix(line, []byte("\r\n")) || bytes.HasPrefix(line, []byte("\ufeff")) || bytes.HasPrefix(line, []byte("\xff\xfe"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
