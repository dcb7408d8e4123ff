package spool

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"
)

func TestLimits(t *testing.T) {
	const limit = 2 * inMemory
	s := &Spool{Dir: t.TempDir(), Capacity: limit + inMemory}
	text := bytes.Repeat([]byte("0123456789"), limit)
	hold := func(n int) (*Body, error) { return s.Hold(bytes.NewBuffer(text[:n]), limit) }

	for _, n := range []int{0, inMemory, inMemory + 1, limit} {
		body, err := hold(n)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(body.Open()); !bytes.Equal(got, text[:n]) || body.Size() != int64(n) {
			t.Errorf("%d bytes came back as %d", n, len(got))
		}
		if names, _ := os.ReadDir(s.Dir); len(names) > 0 {
			t.Errorf("the spool has a named file: %v", names)
		}
		body.Close()
	}
	if _, err := hold(limit + 1); !errors.Is(err, TooLargeError{limit}) {
		t.Errorf("past the limit: %v", err)
	}
	first, _ := hold(limit)
	if _, err := hold(inMemory + 1); !errors.Is(err, ErrFull) {
		t.Errorf("past the capacity: %v", err)
	}
	if first.Close(); s.used.Load() != 0 {
		t.Errorf("%d bytes are still counted", s.used.Load())
	}
	s.used.Store(s.Capacity + 1) // as it is until a refused body is closed
	if _, err := hold(0); err != nil {
		t.Errorf("an empty body in a full spool: %v", err)
	}
}
