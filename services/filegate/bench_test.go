package filegate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"boxwood/services/filegate"
	"boxwood/services/filegate/floors"
)

// BenchmarkOpenEach is the gate's own cost for each file of a batch, with no policy behind it.
func BenchmarkOpenEach(b *testing.B) {
	home, err := filepath.EvalSymlinks(b.TempDir())
	must(b, err)
	settings := filegate.Settings{Home: home, Reach: []string{home}, BoxMarker: "private/box.lock"}
	for _, name := range slices.Concat(floors.Credentials, floors.Startup) {
		settings.Floors = append(settings.Floors, filegate.Floor{Path: home + "/" + name})
	}
	gate := filegate.New(settings, nil).Undecided().In(home + "/project")
	must(b, os.MkdirAll(home+"/project/src/package", 0o755))
	names := make([]string, 200)
	for i := range names {
		names[i] = fmt.Sprintf("./src/package/%d.go", i)
		must(b, os.WriteFile(home+"/project/"+names[i], nil, 0o644))
	}
	for b.Loop() {
		for _, opened := range gate.OpenEach(names) {
			must(b, opened.Err)
			opened.Value.Close()
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(names)), "ns/file")
}
