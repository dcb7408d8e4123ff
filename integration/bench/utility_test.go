package bench

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// utilityText returns lines that look like source code. About one in 500 holds "TODO".
func utilityText(random *rand.Rand, size int) string {
	words := strings.Fields("if err != nil { } return func := the of value Name index buffer ( ) for range string Token 0 1 42 // Open.Data type")
	var text strings.Builder
	for text.Len() < size {
		for range 1 + random.IntN(14) {
			text.WriteString(words[random.IntN(len(words))] + " ")
		}
		if random.IntN(500) == 0 {
			text.WriteString("TODO")
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// compareUtility times a command in the box and with the machine's own tools, and
// checks that both print the same. A ratio below 1 is in the box's favour.
func compareUtility(b *testing.B, box *boxtest.Box, command string, runs int) {
	script := fmt.Sprintf(`export LC_ALL=C; for ((i = 0; i < %d; i++)); do s=$EPOCHREALTIME; %s > out; echo $s $EPOCHREALTIME; done; sort out | cksum`, runs, command)
	native := exec.Command(boxtest.Program(b, "bash"), "-c", script)
	native.Dir = box.Workspace
	var medians [2]float64
	var sums [2]string
	for side, result := range []boxtest.Result{boxtest.Start(b, native).Wait().Want(0), box.Sh(script).Want(0)} {
		words := strings.Fields(result.Stdout)
		if len(words) != 2*runs+2 || words[2*runs+1] == "0" {
			b.Fatalf("%s: %s", command, result)
		}
		times := make([]float64, runs)
		for i := range times {
			start, _ := strconv.ParseFloat(words[2*i], 64)
			end, _ := strconv.ParseFloat(words[2*i+1], 64)
			times[i] = 1000 * (end - start)
		}
		slices.Sort(times)
		medians[side], sums[side] = times[runs/2], words[2*runs]
	}
	if sums[0] != sums[1] {
		b.Fatalf("%s prints something else in the box", command)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medians[0], "gnu-ms")
	b.ReportMetric(medians[1], "box-ms")
	b.ReportMetric(medians[1]/medians[0], "times-gnu")
}

func newUtilityBox(b *testing.B) *boxtest.Box {
	if version, _ := exec.Command("grep", "--version").Output(); !strings.Contains(string(version), "(GNU grep)") {
		b.Skip("the GNU tools are not installed")
	}
	return boxtest.New(b, boxtest.PermitAll)
}

// BenchmarkTree searches and copies 5,000 files, 36 MB, in 250 folders. In the box every listing and read is decided and recorded.
func BenchmarkTree(b *testing.B) {
	box, random := newUtilityBox(b), rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		box.Write(fmt.Sprintf("tree/p%d/q%d/f%d.%s", i/500, i/20%25, i, []string{"go", "md"}[i%2]), utilityText(random, 200+random.IntN(14000)))
	}
	for _, c := range [][2]string{
		{"grep", "grep -rn TODO tree"}, {"grep-regexp", `grep -rniE 'todo|fixme' --include='*.go' tree`}, {"find", "find tree -name '*.go'"}, {"find-size", "find tree -type f -size +8k"},
	} {
		b.Run(c[0], func(b *testing.B) { compareUtility(b, box, c[1], 9) })
	}
	for _, c := range [][2]string{
		{"xargs-wc", "find tree -type f | sort | xargs wc -l | grep -v total"},
		{"cp", "(d=$(mktemp -dp .); cp -r tree $d; ls $d/tree)"}, {"tar", "tar c tree | tar xv -C $(mktemp -dp .)"},
	} {
		b.Run(c[0], func(b *testing.B) { compareUtility(b, box, c[1], 3) })
	}
}

// BenchmarkPipeline sends 1 GB through each of the first commands, and less through the slower ones.
func BenchmarkPipeline(b *testing.B) {
	box := newUtilityBox(b)
	box.Write("text", utilityText(rand.New(rand.NewPCG(2, 2)), 32<<20))
	for _, c := range []struct {
		name, command string
		copies        int
	}{
		{"grep", "grep -c TODO", 32}, {"sed", "sed s/TODO/DONE/ | wc -c", 32}, {"wc-lines", "wc -l", 32},
		{"wc", "wc", 4}, {"grep-regexp", "grep -cE '[0-9]{2} [A-Z][a-z]+ $'", 4}, {"sed-groups", `sed -E 's/(err) (\S+)/\2 \1/' | cksum`, 1},
		{"awk", `awk '{ n[$1] += NF } END { print n["if"] }'`, 2}, {"sort", "sort | uniq -c | cksum", 1},
	} {
		b.Run(c.name, func(b *testing.B) { compareUtility(b, box, "cat"+strings.Repeat(" text", c.copies)+" | "+c.command, 1) })
	}
}
