package call

import (
	"context"
	"io"
	"os"
	"slices"
	"testing"

	"boxwood/services/link"
)

// Whatever a caller sends, a handler gets each descriptor under a number of its own, and ends.
func FuzzServe(f *testing.F) {
	for _, numbers := range []string{"null", "[0,1023]", "[0,1024]", "[-1,1]", "[1,1]", "[1]", "[]", "[0,1,2]"} {
		f.Add([]byte(`{"argv":"YQA=","env":"","dir":"Lw==","numbers":`+numbers+`}`), []byte("\x00\x00\x00\x0c"+`{"signal":2}`))
	}
	f.Fuzz(func(t *testing.T, request, rest []byte) {
		caller, far, err := link.Pair()
		check(t, err)
		defer caller.Close()
		served, err := link.FromFile(far)
		check(t, err)
		go func() {
			// The other side may have refused the call already.
			_ = caller.SendBytes(request, os.Stderr, os.Stderr)
			_, _ = caller.Write(rest)
			_ = caller.CloseWrite()
			_, _ = io.Copy(io.Discard, caller)
		}()
		Serve(served, func(ctx context.Context, c *Call) Exit {
			if len(c.Numbers) != 2 || c.Numbers[0] == c.Numbers[1] || slices.Min(c.Numbers) < 0 || slices.Max(c.Numbers) > MaxNumber {
				t.Errorf("two descriptors have the numbers %v", c.Numbers)
			}
			<-ctx.Done()
			return Exit{}
		})
	})
}
