package stream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"
)

func TestBytesKeepTheirOrderAcrossAMoveToTheKernel(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		sent := make([]byte, 3*pipeCapacity)
		for i := range sent {
			sent[i] = byte(random.Uint32())
		}
		r, w := Pipe()
		go func() {
			defer w.Release()
			for piece := range slices.Chunk(sent, 1+int(seed)*9001+500) {
				if _, err := w.Write(t.Context(), piece); err != nil {
					t.Error(err)
				}
			}
		}()
		start := make([]byte, 1+random.IntN(pipeCapacity))
		n, err := r.Read(t.Context(), start)
		kernel, moved := r.Kernel(t.Context())
		rest, read := io.ReadAll(kernel)
		if err := errors.Join(err, moved, read); err != nil || !bytes.Equal(append(start[:n], rest...), sent) {
			t.Fatalf("seed %d: %d bytes of %d arrived, or out of order: %v", seed, n+len(rest), len(sent), err)
		}
		r.Release()
	}
}

func TestAWaitEndsWithItsContextOrItsPeer(t *testing.T) {
	for _, inKernel := range []bool{false, true} {
		r, w := Pipe()
		if inKernel {
			if _, err := r.Kernel(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		for name, wait := range []func(context.Context, []byte) (int, error){r.Read, w.Write} {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			if _, err := wait(ctx, make([]byte, 4*pipeCapacity)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("in the kernel %v, wait %d: %v", inKernel, name, err)
			}
			cancel()
		}
		r.Release()
		if _, err := w.Write(t.Context(), []byte("x")); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("in the kernel %v, with no reader: %v", inKernel, err)
		}
		w.Release()
	}
}

func TestAWritePastTheLimitIsRefused(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/f")
	if err != nil {
		t.Fatal(err)
	}
	f := FromOS(file, 4)
	defer f.Release()
	_, within := f.Write(t.Context(), []byte("four"))
	_, past := f.Write(t.Context(), []byte("5"))
	if info, _ := f.Stat(); within != nil || !errors.Is(past, ErrLimit) || info.Size() != 4 {
		t.Errorf("got %v, then %v, and %d bytes", within, past, info.Size())
	}
}
