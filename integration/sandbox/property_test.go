package sandbox_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/sandbox"
)

// TestRandomListsMeanWhatTheySay checks the kernel against the rule in the manual: a path has the access
// of every entry at or above it, unless a deny entry is.
func TestRandomListsMeanWhatTheySay(t *testing.T) {
	t.Parallel()
	folders := []string{"./t", "./t/a", "./t/a b", "./t/a/a", "./t/a/b", "./t/a/a/a", "./t/a b/a", "./u", "./u/a"}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, b := rand.New(rand.NewPCG(seed, 1)), boxtest.New(t, boxtest.PermitAll)
			b.Env = append(b.Env, fmt.Sprint("BOXWOOD_LANDLOCK_ABI=", 3*(seed%2)))
			lists := map[string][]string{}
			for range 2 + random.IntN(6) {
				key, path := []string{"read", "write", "list", "metadata", "deny", "read_file", "write_file"}[random.IntN(7)], folders[random.IntN(len(folders))]
				if strings.HasSuffix(key, "_file") || key == "deny" && boxtest.HasGate() && random.IntN(2) == 0 {
					path += "/file"
				}
				lists[key] = append(lists[key], path)
			}
			has := func(path string, keys ...string) bool {
				under := func(key string) bool {
					return slices.ContainsFunc(lists[key], func(entry string) bool { return sandbox.Within(path, entry) })
				}
				return slices.ContainsFunc(keys, under) && !under("deny")
			}
			want, text := table{}, ""
			for _, folder := range folders {
				file := folder + "/file"
				b.Write(file, "original")
				want["read:"+file], want["write:"+file] = has(file, "read", "read_file"), has(file, "write", "write_file")
				want["chmod:"+file], want["write:"+folder+"/new"] = want["write:"+file], has(folder, "write")
				// A folder that no entry covers holds only the way to those that one does.
				if has(folder, "read", "write", "list", "metadata") {
					want["list:"+folder] = has(folder, "read", "list")
				}
			}
			for key, paths := range lists {
				text += fmt.Sprintf("filesystem.%s = [\"%s\"]\n", key, strings.Join(paths, `", "`))
			}
			t.Log("\n" + text)
			want.asAgent(t, b, text)
			for _, folder := range folders {
				if (b.Read(folder+"/file") == "written") != want["write:"+folder+"/file"] {
					t.Errorf("the disk disagrees about %s/file", folder)
				}
			}
		})
	}
}
