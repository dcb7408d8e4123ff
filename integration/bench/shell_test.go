package bench_test

import (
	"fmt"
	"testing"

	"boxwood/integration/boxtest"
)

// The agent starts /bin/bash, which in a box is the forwarder; each command is decided and recorded.
func BenchmarkShellCommand(b *testing.B) {
	for _, c := range []struct{ name, script string }{
		{"true", "true"},
		{"pipeline", "echo a b c | tr ' ' '\\n' | sort -r | head -1"},
		{"hundred-builtins", "for i in {1..100}; do echo $i; done"},
		{"arrays-and-patterns", `for ((i = 1000; i > 0; i--)); do a[i]=src/f$i.go; [[ ${a[i]##*/} =~ ^f([0-9]+) ]] && s+=${BASH_REMATCH[1]}; done`},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := newDriven(b)
			d.Configure(fmt.Sprintf("command = [%q]", d.driver))
			args := []string{"run", "100", boxtest.Program(b, "/bin/bash"), "-c", c.script}
			native, boxed := d.outside(args...), d.number(d.Run(args...).Want(0).Stdout)
			b.ReportMetric(boxed, "ns/op")
			b.ReportMetric(boxed/native, "x-bash")
		})
	}
}
