package filegate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
)

// With everything permitted, the gate and the kernel agree on what succeeds and on what is left.
func TestRandomOperationsMatchTheKernel(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the gate follows Linux on trailing slashes and on links to links")
	}
	defer unix.Umask(unix.Umask(0o022))
	parts := []string{"a", "b", "c", "a", "b", "c", ".", "..", ""}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		// Links and `..` could lead anywhere, so each tree lies deep in its own folder and links only descend.
		const deep = "1/2/3/4/5"
		gated, plain := newWorld(t, deep+"/"), newWorld(t, deep+"/")
		g, root := gated.In(gated.home+"/"+deep), plain.home+"/"+deep+"/"
		name := func() string {
			path := parts[random.IntN(3)]
			for range random.IntN(3) {
				path += "/" + parts[random.IntN(len(parts))]
			}
			return path
		}
		for step := range 300 {
			a, b, text := name(), name(), []byte(fmt.Sprint(step))
			target := strings.ReplaceAll(b, "..", ".")
			var got, want error
			op := random.IntN(12)
			switch op {
			case 0, 1:
				got, want = g.Mkdir(a, 0o777), unix.Mkdir(root+a, 0o777)
			case 2:
				got, want = g.WriteFile(a, text, 0o666), os.WriteFile(root+a, text, 0o666)
			case 3:
				got, want = g.Symlink(target, a), unix.Symlink(target, root+a)
			case 4:
				got, want = g.Rename(a, b), unix.Rename(root+a, root+b)
			case 5:
				got, want = g.Link(a, b), unix.Linkat(unix.AT_FDCWD, root+a, unix.AT_FDCWD, root+b, 0)
			case 6:
				got, want = g.Remove(a), unix.Unlink(root+a)
			case 7:
				got, want = g.Rmdir(a), unix.Rmdir(root+a)
			case 8:
				got, want = errOf(g.ReadFile(a)), errOf(os.ReadFile(root+a))
			case 9:
				got, want = errOf(g.Lstat(a)), errOf(os.Lstat(root+a))
			case 10:
				got, want = g.Chmod(a, 0o750), os.Chmod(root+a, 0o750)
			case 11:
				got, want = errOf(g.Readlink(a)), errOf(os.Readlink(root+a))
			}
			// Where a name is wrong in two ways, the kernel's choice of error varies with the call.
			exact := op >= 8 || !strings.ContainsAny(a+b, "/.")
			if (got == nil) != (want == nil) || exact && filegate.Errno(got) != filegate.Errno(want) {
				t.Fatalf("seed %d, operation %d on %q, %q: got %v, want %v, in\n%s", seed, op, a, b, got, want, snapshot(t, root))
			}
		}
		if got, want := snapshot(t, gated.home), snapshot(t, plain.home); got != want {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}
