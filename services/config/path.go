package config

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"boxwood/services/sandbox"
)

// Spell writes a resolved path as policies do: from ~ if it is in the operator's home.
func (c *Config) Spell(path string) string {
	if c.Home != "/" && sandbox.Within(path, c.Home) {
		return "~" + path[len(c.Home):]
	}
	return path
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string { return links{}.resolve(path) }

// links remembers what paths resolved to, since those of one config share most of their folders.
type links map[string]string

func (l links) resolve(path string) string {
	path = filepath.Clean(path)
	parent := filepath.Dir(path)
	if parent == path || l[path] != "" {
		return cmp.Or(l[path], path)
	}
	real := path
	if above := l.resolve(parent); above != parent {
		real = filepath.Join(above, filepath.Base(path))
	}
	if _, err := os.Readlink(real); err == nil {
		if target, err := filepath.EvalSymlinks(real); err == nil {
			real = target
		}
	}
	l[path] = real
	return real
}

// ancestors yields the folders above a clean absolute path, nearest first.
func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path; dir != filepath.Dir(dir); {
			if dir = filepath.Dir(dir); !yield(dir) {
				return
			}
		}
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// expand fills in the three names that differ between clones. Any other ${NAME} stays as it is.
func (c *Config) expand(text string) string {
	if c.names == nil || !strings.Contains(text, "${BOX_") {
		return text
	}
	return c.names.Replace(text)
}

const maxPathBytes = 4096

// absolute turns a written path into a clean absolute one, without following links. A relative path
// starts from base, and is refused if base is empty. It returns "" for a path that it refuses.
func (t *table) absolute(name, written, base string) string {
	path := t.config.expand(written)
	switch {
	case written == "":
		t.fail(name, "is an empty path; write a path, or remove it")
	case len(written) > maxPathBytes:
		t.fail(name, "is longer than %d bytes; write a shorter path", maxPathBytes)
	case strings.ContainsFunc(written, unicode.IsControl):
		t.failEntry(name, written, "%q holds a control character; remove it", written)
	case path == "~" || strings.HasPrefix(path, "~/"):
		return asStored(filepath.Join(t.config.Home, path[1:]))
	case filepath.IsAbs(path):
		return asStored(filepath.Clean(path))
	case base == "" || strings.ContainsAny(written[:1], "~$<"):
		t.failEntry(name, written, "%q is not an absolute path; write it in full, or start it with ~/", written)
	default:
		return asStored(filepath.Join(base, path))
	}
	return ""
}

// asStored spells each accented name of a path as the disk does. An editor may save "é" as one character
// or as two, and a deny entry in the other form would miss its file.
func asStored(path string) string {
	if norm.NFC.IsNormalString(path) && norm.NFD.IsNormalString(path) {
		return path
	}
	dir, name := asStored(filepath.Dir(path)), filepath.Base(path)
	for _, spelling := range []string{name, norm.NFC.String(name), norm.NFD.String(name)} {
		if _, err := os.Lstat(filepath.Join(dir, spelling)); err == nil {
			return filepath.Join(dir, spelling)
		}
	}
	return filepath.Join(dir, name)
}

// path reads one path and follows its links. It need not exist. It is "" when the key is absent.
func (t *table) path(name, base string) string {
	written, ok := get[string](t, name, "a path in quotes")
	if !ok {
		return ""
	}
	if path := t.absolute(name, written, base); path != "" {
		return t.links.resolve(path)
	}
	return ""
}

// file reads the path of an existing file, relative to box.toml. It is "" when the key is absent.
func (t *table) file(name string) string {
	path := t.path(name, t.config.Dir)
	if info, err := os.Stat(path); path != "" && (err != nil || info.IsDir()) {
		t.fail(name, "%q is not an existing file; correct the path", path)
	}
	return path
}

// isRelative reports whether a path is written from the workspace, as "." or "./src".
func isRelative(written string) bool { return written == "." || strings.HasPrefix(written, "./") }
