package archive

import (
	"archive/tar"
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// decompressed chooses by the data, as tar does when it reads.
func decompressed(in io.Reader) (io.Reader, error) {
	source := bufio.NewReaderSize(in, gnu.ReadSize)
	switch magic, _ := source.Peek(10); {
	case len(magic) == 0: // as when the download before it in a pipeline has failed
		return nil, io.ErrUnexpectedEOF
	case gnu.IsGzip(source):
		return gzip.NewReader(source)
	case strings.HasPrefix(string(magic), "BZh") && strings.HasSuffix(string(magic), "1AY&SY"):
		return bzip2.NewReader(source), nil
	case strings.HasPrefix(string(magic), "\xfd7zXZ\x00"):
		return xz.NewReader(source)
	}
	return source, nil
}

func (a *archiver) read(lists bool) {
	name := a.options.Value("f", "-")
	in, err := a.OpenInput(name)
	a.must(err, name, "Cannot open")
	defer in.Close()
	if lists {
		a.verbosity++
	}
	u := &unpacker{Program: a.Program, options: a.options, report: a.check, made: map[string]bool{}}
	defer u.finish()
	source, err := decompressed(in)
	count, wanted := 0, a.selector()
	for reader := tar.NewReader(source); err == nil; count++ {
		var h *tar.Header
		if h, err = reader.Next(); err != nil || h.Typeflag == tar.TypeXGlobalHeader || !wanted(h.Name) {
			continue
		}
		switch {
		case lists:
			a.show(h, h.Name, false)
		case a.options.Has("O"):
			a.show(h, h.Name, true)
			_, err = io.Copy(a.Out, reader)
		case a.place(h):
			u.unpack(h, reader)
		}
	}
	if errors.Is(err, io.EOF) { // the rest holds the checksum of a compressed archive
		_, err = io.Copy(io.Discard, source)
	}
	u.flush()
	a.must(in.Err, name, "Cannot read")
	switch {
	case err == nil || errors.Is(err, gzip.ErrHeader) && count > 1:
	case count <= 1:
		a.Failf("This does not look like a tar archive")
	default:
		a.must(errors.New(wordFailure(err)), name, "Cannot read")
	}
	for _, m := range a.members {
		if !m.found {
			a.Failf("%s: Not found in archive", m.name)
		}
	}
}

// selector returns a function that says whether an entry is wanted, and moves to its -C.
func (a *archiver) selector() func(name string) bool {
	named, patterns := map[string][]int{}, map[int]*regex.Regexp{}
	for i, m := range a.members {
		name := strings.TrimSuffix(m.name, "/") + "/"
		if named[name] = append(named[name], i); a.options.Has("wildcards") && strings.ContainsAny(name, `*?[\`) {
			patterns[i] = globWithChildren(a.Program, m.name)
		}
	}
	return func(name string) bool {
		name, a.Files = strings.TrimSuffix(name, "/"), a.gate
		var matches []int
		for slashed, end := name+"/", 0; end < len(slashed) && len(named) > 0; {
			end += strings.IndexByte(slashed[end:], '/') + 1
			matches = append(matches, named[slashed[:end]]...)
		}
		for i, pattern := range patterns {
			if pattern.MatchString(name) {
				matches = append(matches, i)
			}
		}
		slices.Sort(matches)
		for _, i := range matches {
			a.members[i].found, a.Files = true, a.members[i].gate
		}
		return (len(a.members) == 0 || len(matches) > 0) && !regex.MatchesSuffix(a.excluded, name)
	}
}

// place rewrites an entry's names to where it goes, and reports whether it goes anywhere.
func (a *archiver) place(h *tar.Header) bool {
	strip := func(name, what string) string {
		parts := strings.FieldsFunc(a.relative(name, what), func(r rune) bool { return r == '/' })
		count := a.Count(a.options.Value("strip-components", "0"), 0, "number of elements")
		return a.transform(strings.Join(parts[min(count, len(parts)):], "/"))
	}
	name := strip(h.Name, "member names")
	if climbs(h.Name) {
		a.Failf("%s: Member name contains '..'", a.Escape(h.Name, ""))
		return false
	}
	if name != "" {
		a.show(h, h.Name, false)
	}
	if h.Name = name; h.Typeflag == tar.TypeLink {
		h.Linkname = strip(h.Linkname, "hard link targets")
	}
	return name != ""
}
