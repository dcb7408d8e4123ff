package glob

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"boxwood/services/filegate"
)

// Search expands patterns into paths, through the gate. Each level of a pattern
// is one request, however many folders it covers.
type Search struct {
	Files *filegate.Gate
	Options
	// Dots lets a wildcard match a leading dot, and Star makes ** recursive.
	Dots, Star bool
	// Denied hears of each folder that the policy would not list.
	Denied func(error)
}

// Paths returns the matches, sorted.
func (s Search) Paths(text string) []string {
	// Each path but the last level's is empty or ends in a slash.
	paths := []string{""}
	parts := strings.Split(text, "/")
	for i, part := range parts {
		last, p := i == len(parts)-1, New(part, s.Options)
		literal, isLiteral := p.Literal()
		switch {
		case isLiteral && last && part == "":
		case isLiteral && last:
			paths = keep(suffixed(paths, literal), s.Files.LstatEach, func(fs.FileInfo) bool { return true })
		case isLiteral:
			paths = suffixed(paths, literal+"/")
			if i == len(parts)-2 && parts[i+1] == "" {
				paths = keep(paths, s.Files.StatEach, fs.FileInfo.IsDir)
			}
		case part == "**" && s.Star:
			paths = s.descend(paths, last)
		default:
			paths = s.match(paths, p, last)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	slices.Sort(paths)
	return paths
}

func suffixed(paths []string, suffix string) []string {
	for i := range paths {
		paths[i] += suffix
	}
	return paths
}

func keep(paths []string, stat func([]string) []filegate.Result[fs.FileInfo], fits func(fs.FileInfo) bool) (kept []string) {
	if len(paths) == 0 {
		return nil
	}
	for i, result := range stat(paths) {
		if result.Err == nil && fits(result.Value) {
			kept = append(kept, paths[i])
		}
	}
	return kept
}

func (s Search) list(folders []string, dots bool, visit func(folder string, entry filegate.Entry)) {
	if len(folders) == 0 {
		return
	}
	names := slices.Clone(folders)
	if at := slices.Index(names, ""); at >= 0 {
		names[at] = "."
	}
	for i, result := range s.Files.ListEach(names) {
		if denial, ok := errors.AsType[*filegate.Denial](result.Err); ok {
			s.Denied(denial)
		}
		for _, entry := range result.Value {
			if dots || entry.Name[0] != '.' {
				visit(folders[i], entry)
			}
		}
	}
}

func (s Search) match(folders []string, p Pattern, last bool) []string {
	var found, links []string
	dots := s.Dots || strings.HasPrefix(p.text, ".")
	s.list(folders, dots, func(folder string, entry filegate.Entry) {
		switch {
		case !p.Match(entry.Name):
		case last:
			found = append(found, folder+entry.Name)
		case entry.Type.IsDir():
			found = append(found, folder+entry.Name+"/")
		case entry.Type&fs.ModeSymlink != 0:
			links = append(links, folder+entry.Name+"/")
		}
	})
	return append(found, keep(links, s.Files.StatEach, fs.FileInfo.IsDir)...)
}

// descend expands **, which follows no link.
func (s Search) descend(folders []string, last bool) []string {
	var found []string
	for _, folder := range folders {
		if folder == "" {
			found = append(found, folder)
		} else {
			found = append(found, keep([]string{folder}, s.Files.StatEach, fs.FileInfo.IsDir)...)
		}
	}
	for len(folders) > 0 {
		var next []string
		s.list(folders, s.Dots, func(folder string, entry filegate.Entry) {
			if entry.Type.IsDir() {
				next = append(next, folder+entry.Name+"/")
			}
			if last {
				found = append(found, folder+entry.Name)
			}
		})
		if folders = next; !last {
			found = append(found, next...)
		}
	}
	return found
}
