package diff

import (
	"io/fs"
	"maps"
	"slices"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

func (d *differ) compareDirs(dirs [2]operand, depth int) {
	if d.loops(dirs, depth) {
		d.Failf("%s: recursive directory loop", dirs[0].name)
		return
	}
	for side, dir := range dirs {
		d.active[side] = append(d.active[side][:depth], dir.info)
	}
	sides, regular := map[string][]int{}, map[string]int{}
	for side, dir := range dirs {
		if dir.info == nil {
			continue
		}
		entries, err := d.Files.List(dir.name)
		if err != nil {
			d.Failf("%s: %v", dir.name, err)
			return
		}
		for _, e := range entries {
			if sides[e.Name] = append(sides[e.Name], side); e.Type.IsRegular() {
				regular[e.Name]++
			}
		}
	}
	var waiting []string
	for _, name := range slices.DeleteFunc(slices.Sorted(maps.Keys(sides)), d.excluded.MatchString) {
		pair := [2]string{filegate.Join(dirs[0].name, name), filegate.Join(dirs[1].name, name)}
		if regular[name] == 2 {
			waiting = append(waiting, pair[:]...)
			continue
		}
		d.compareRegular(waiting)
		if waiting = nil; len(sides[name]) == 2 || d.options.Has("N") {
			d.compare(pair, depth+1)
		} else {
			d.Out.Printf("Only in %s: %s\n", dirs[sides[name][0]].name, name)
			d.differs()
		}
	}
	d.compareRegular(waiting)
}

// loops reports whether links have led both sides back to a directory above.
func (d *differ) loops(dirs [2]operand, depth int) bool {
	for side, dir := range dirs {
		isSame := func(above fs.FileInfo) bool { return above != nil && filegate.SameFile(above, dir.info) }
		if dir.info != nil && !slices.ContainsFunc(d.active[side][:depth], isSame) {
			return false
		}
	}
	return true
}

// compareRegular compares the first file with the second, the third with the fourth and so on, in few requests.
func (d *differ) compareRegular(names []string) {
	var files [2]operand
	var contents [2][]byte
	side, failed := 0, false
	d.OpenAll(names, func(name string, in *gnu.Input, err error) {
		if files[side].name = name; err == nil && in.Stream != nil {
			files[side].info, err = in.Stream.Stat()
		}
		if err == nil {
			contents[side] = in.All()
			err = in.Err
		}
		if err != nil {
			d.Failf("%s: %v", name, err)
			failed = true
		}
		if side = 1 - side; side == 0 {
			if !failed {
				d.compareContents(files, contents, true)
			}
			failed = false
		}
	})
}
