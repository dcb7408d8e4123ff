package history

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"boxwood/services/chain"
)

// Records is a file of OTLP records, which has a chain and a seal of its own.
type Records struct {
	File string
	// Older is where File goes when it is full. It is empty for a declared target, which is never rotated.
	Older string
	// SealName is the seal's name in the history's folder.
	SealName string
}

// DefaultRecords returns where the box in boxDir writes its records when it declares no target.
func DefaultRecords(boxDir string) Records {
	folder := filepath.Join(boxDir, "private", "telemetry")
	return Records{filepath.Join(folder, "records.jsonl"), filepath.Join(folder, "records.1.jsonl"), "records.seal"}
}

// DeclaredRecords describes the file of a [telemetry.NAME] table.
func DeclaredRecords(file string) Records { return Records{File: file, SealName: TargetSealName(file)} }

// TargetSealName names the seal that says how much a destination has received.
func TargetSealName(destination string) string {
	sum := sha256.Sum256([]byte(destination))
	return fmt.Sprintf("target-%x.seal", sum[:8])
}

// Verify checks every entry kept against the chain, the checkpoints and the seal. A finding is a *chain.Fault.
func (d Dir) Verify(keys chain.Keys) (chain.Summary, error) {
	return VerifyFiles(keys, d.File(sealName), func() (paths []string, err error) {
		segments, err := d.segments()
		for _, segment := range segments {
			paths = append(paths, d.segment(segment))
		}
		return paths, err
	})
}

// VerifyRecords is Verify for a file of records.
func (d Dir) VerifyRecords(keys chain.Keys, records Records) (chain.Summary, error) {
	return VerifyFiles(keys, d.File(records.SealName), func() ([]string, error) {
		return []string{records.Older, records.File}, nil
	})
}

// VerifyFiles checks the stream in the listed files, of which those that do not exist count as empty.
func VerifyFiles(keys chain.Keys, sealPath string, list func() ([]string, error)) (chain.Summary, error) {
	seal, err := chain.ReadSeal(sealPath)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the seal %s was removed, so nothing shows where the records end", sealPath)
	}
	for err == nil {
		summary, failure := verifyOnce(keys, seal, list)
		if failure == nil {
			return summary, nil
		}
		// A box that starts or prunes meanwhile looks like tampering, but signs that it did.
		earlier := seal
		if seal, err = chain.ReadSeal(sealPath); err != nil || seal.First == earlier.First && seal.Closed == earlier.Closed &&
			(!seal.Closed || seal.N == earlier.N) && seal.Size >= earlier.Size {
			err = failure
		}
	}
	return chain.Summary{}, err
}

func verifyOnce(keys chain.Keys, seal chain.Seal, list func() ([]string, error)) (chain.Summary, error) {
	paths, err := list()
	if err != nil {
		return chain.Summary{}, err
	}
	verifier := chain.NewVerifier(keys, &seal)
	for _, path := range paths {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return chain.Summary{}, err
		}
		verifier.InFile(path, countLines(io.NewSectionReader(file, 0, seal.Skip)))
		err = verifier.Read(io.NewSectionReader(file, seal.Skip, math.MaxInt64-seal.Skip))
		file.Close()
		if err != nil {
			return chain.Summary{}, err
		}
	}
	return verifier.End()
}

func countLines(r io.Reader) (count int) {
	for lines := chain.NewLines(r); ; count++ {
		if _, err := lines.Next(); err != nil {
			return count
		}
	}
}
