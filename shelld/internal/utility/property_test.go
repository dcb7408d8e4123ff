package utility_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func randomText(random *rand.Rand, lines int) string {
	var text strings.Builder
	for range random.IntN(lines) {
		text.WriteString([]string{"a\n", "b\n", "c\n", "\n", "}\n", "--- x\n"}[random.IntN(6)])
	}
	return text.String() + []string{"", "", "a"}[random.IntN(3)]
}

func TestPatchUndoesDiff(t *testing.T) {
	t.Parallel()
	f, random := newFolder(t), rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		old, changed := randomText(random, 30), randomText(random, 30)
		f.write("f", old)
		style := []string{"-u", "-U0", "-U1", "-c", "--normal"}[i%5]
		patch := f.run(changed, "diff", style, "f", "-").stdout
		if r := f.run(patch, "patch", "f"); r.status != 0 || f.read("f") != changed {
			t.Fatalf("%q to %q by\n%s\ngave %q, %+v", old, changed, patch, f.read("f"), r)
		}
		if r := f.run(patch, "patch", "-Rf", "f"); r.status != 0 || f.read("f") != old {
			t.Fatalf("%q back to %q by\n%s\ngave %q, %+v", changed, old, patch, f.read("f"), r)
		}
	}
}

func TestAMinimalDiffIsShortest(t *testing.T) {
	t.Parallel()
	f, random := newFolder(t), rand.New(rand.NewPCG(3, 4))
	for range 50 {
		old, changed := randomText(random, 400), randomText(random, 400)
		a, b := slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(changed))
		shared := make([]int, len(b)+1)
		for _, x := range a {
			above := slices.Clone(shared)
			for j, y := range b {
				if shared[j+1] = max(shared[j], above[j+1]); x == y {
					shared[j+1] = above[j] + 1
				}
			}
		}
		f.write("f", old)
		output := f.run(changed, "diff", "-d", "f", "-").stdout
		if got, want := strings.Count(output, "\n< ")+strings.Count(output, "\n> "), len(a)+len(b)-2*shared[len(b)]; got != want {
			t.Fatalf("%d edits from %q to %q, want %d", got, old, changed, want)
		}
	}
}

// A utility's output may not depend on where the reads of its input happen to end.
func TestReadsOfAnySizeGiveOneResult(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.locale = "C.UTF-8"
	input := strings.Repeat("é one\n\n\ntwo  2\r\n", 20) + "last"
	for _, line := range []string{
		"grep -n -B2 -A1 two", "grep -vb e", "cat -nsA", "head -n -3", "head -c -9", "tail -n 5", "tail -n +7", "wc -lwmcL", "tr -s \n",
		"sed $!N;P;D", "awk -vRS= {print(NF)}", "awk -vRS=\r\n {print(NR,RT)}", "base64", "od -c", "uniq -c", "sort", "jq -R .", "strings", "cksum",
	} {
		var output strings.Builder
		args := strings.Split(line, " ")
		f.stream(t.Context(), iotest.OneByteReader(strings.NewReader(input)), &output, args...)
		if want := f.run(input, args...); want.stdout == "" || output.String() != want.stdout {
			t.Errorf("%s gave %q a byte at a time, and otherwise %+v", line, output.String(), want)
		}
	}
}

func TestAWalkAsksInBatchesAndOnlyAboutWhatItVisits(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for i := range 300 {
		dir := fmt.Sprintf("%s/%d", []string{"kept", "pruned"}[i%2], i/6)
		if err := os.MkdirAll(f.dir+"/"+dir, 0o755); err != nil {
			t.Fatal(err)
		}
		f.write(fmt.Sprint(dir, "/", i), "x\n")
	}
	for _, args := range [][]string{{"grep", "-rl", "--exclude-dir=pruned", "x"}, {"find", "-name", "pruned", "-prune", "-o", "-type", "f", "-print"}} {
		before := f.policy.Requests()
		if r := f.run("", args...); strings.Count(r.stdout, "\n") != 150 || f.policy.Requests()-before > 8 {
			t.Errorf("%s made %d requests, and gave %+v", args, f.policy.Requests()-before, r)
		}
	}
	for _, event := range f.policy.Events() {
		if strings.Contains(event.Input.Path, "pruned") {
			t.Fatalf("asked about %s", event.Input.Path)
		}
	}
}

func TestJqKeepsLongIntegersAndSkipsAByteOrderMark(t *testing.T) {
	t.Parallel()
	const want = `{"id":12345678901234567890123,"n":2}` + "\n"
	if r := newFolder(t).run("\ufeff{\"id\": 12345678901234567890123,\r\n\"n\": 1}", "jq", "-c", ".n += 1"); r.stdout != want {
		t.Errorf("got %+v", r)
	}
}

// sort -c compares lines outright, where sort goes by ranks.
func TestSortAgreesWithItsOwnCheck(t *testing.T) {
	t.Parallel()
	f, random := newFolder(t), rand.New(rand.NewPCG(5, 6))
	parts := []string{"", "-", "0", "1", "9", ".", ".00001", "K", "M", "e3", "inf", "nan", "jan", "FEB", "a", "A", "\x00", "sameprefix", "99999999999999", " "}
	var lines []string
	for range 3000 {
		line := ""
		for range random.IntN(6) {
			line += parts[random.IntN(len(parts))]
		}
		lines = append(lines, line+"\n")
	}
	for _, options := range []string{"-r", "-f", "-n", "-hr", "-g", "-Ms", "-V", "-k2,2n -k1,1r", "-d -t. -k2"} {
		args := strings.Fields("sort " + options)
		sorted := f.run(strings.Join(lines, ""), args...).stdout
		if r := f.run(sorted, append(args, "-c")...); r.status != 0 || !slices.Equal(slices.Sorted(strings.Lines(sorted)), slices.Sorted(slices.Values(lines))) {
			t.Errorf("sort %s: %+v", options, r)
		}
	}
}
