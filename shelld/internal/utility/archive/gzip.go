// Package archive holds tar, gzip and unzip. Every file that they read or make
// goes through the file gate under its own name, whatever an archive calls it.
package archive

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/walk"
)

var errNotGzip = errors.New("not in gzip format")

type zipper struct {
	*gnu.Program
	options gnu.Options
	suffix  string
	expands bool
	listed  bool
}

// Gunzip is gzip -d.
func Gunzip(p *gnu.Program) { gzipWith(p, "-d") }

// Zcat is gzip -dc.
func Zcat(p *gnu.Program) { gzipWith(p, "-dc") }

func gzipWith(p *gnu.Program, option string) {
	p.Name, p.Args = "gzip", slices.Insert(slices.Clone(p.Args), 1, option)
	Gzip(p)
}

// Gzip is gzip.
func Gzip(p *gnu.Program) {
	options, names := p.Parse("c|stdout|to-stdout d|decompress|uncompress f|force k|keep l|list n|no-name q|quiet r|recursive " +
		"S|suffix: t|test v|verbose 1|fast 2 3 4 5 6 7 8 9|best")
	z := &zipper{Program: p, options: options, suffix: options.Value("S", ".gz"), expands: options.Has("d", "l", "t")}
	if z.suffix == "" {
		p.Fatalf("invalid suffix ''")
	}
	w := &walk.Walker{Program: p, Fail: func(e *walk.Entry, err error) { p.Failf("%s: %v", e.Path, err) }}
	if options.Has("c", "f", "l", "t") {
		w.Links = walk.FollowRoots
	}
	w.Enter = func(e *walk.Entry) bool {
		switch info, err := w.Info(e); {
		case err != nil:
			w.Fail(e, err)
		case e.Type.IsDir() && !options.Has("r"):
			z.warnf("%s is a directory -- ignored", e.Path)
		case !e.Type.IsDir() && (e.Depth == 0 || z.expands == (z.plainName(e.Path) != "")):
			z.file(e.Path, info)
		}
		return options.Has("r")
	}
	for _, name := range gnu.OrStdin(names) {
		if name == "-" {
			if !z.expands && !options.Has("f") && p.Stdout.IsTerminal() {
				p.Fatalf("compressed data not written to a terminal. Use -f to force compression.")
			}
			z.stream(p.Input("stdin", p.Stdin), nil)
			continue
		}
		if z.expands && z.plainName(name) == "" {
			if _, err := p.Stat(name, false); gnu.IsMissing(err) {
				name += z.suffix
			}
		}
		w.Walk(name)
	}
}

func (z *zipper) warnf(format string, args ...any) {
	if z.Status = cmp.Or(z.Status, 2); !z.options.Has("q") {
		z.Warnf(format, args...)
	}
}

// plainName returns the name of what a compressed file holds, or "" if it has no such suffix.
func (z *zipper) plainName(name string) string {
	for _, pair := range [][2]string{{z.suffix, ""}, {".gz", ""}, {".z", ""}, {".tgz", ".tar"}} {
		if stem, ok := strings.CutSuffix(name, pair[0]); ok && stem != "" {
			return stem + pair[1]
		}
	}
	return ""
}

func (z *zipper) file(name string, info fs.FileInfo) {
	streams, output := z.options.Has("c", "l", "t"), name+z.suffix
	if z.expands {
		output = z.plainName(name)
	}
	switch {
	case streams:
	case !info.Mode().IsRegular():
		z.warnf("%s is not a directory or a regular file - ignored", name)
		return
	case output == "":
		z.warnf("%s: unknown suffix -- ignored", name)
		return
	case !z.expands && strings.HasSuffix(name, z.suffix) && !z.options.Has("f"):
		z.Warnf("%s already has %s suffix -- unchanged", name, z.suffix)
		return
	}
	in, err := z.OpenInput(name)
	if err != nil {
		z.Failf("%s: %v", name, err)
		return
	}
	defer in.Close()
	if streams {
		z.stream(in, info)
	} else {
		z.replace(in, info, output)
	}
}

func (z *zipper) stream(in *gnu.Input, info fs.FileInfo) {
	var out io.Writer = z.Out
	if z.options.Has("l", "t") {
		out = io.Discard
	}
	packed, plain, ok := z.convert(in, info, out)
	switch {
	case ok && z.options.Has("l"):
		if !z.listed {
			z.Out.Printf("%19s %19s  ratio uncompressed_name\n", "compressed", "uncompressed")
		}
		z.Out.Printf("%19d %19d %s %s\n", packed.size, plain, packed.ratio(plain), cmp.Or(z.plainName(in.Name), "stdout"))
		z.listed = true
	case ok && z.options.Has("t") && z.options.Has("v"):
		z.Notef("%s:\t OK\n", in.Name)
	}
}

// replace removes the input only when its output is complete.
func (z *zipper) replace(in *gnu.Input, info fs.FileInfo, name string) {
	old, err := z.Files.Lstat(name)
	if err == nil && !z.options.Has("f") {
		z.warnf("%s already exists;\tnot overwritten", name)
		return
	}
	draft := z.NewDraft(name, info.Mode())
	defer draft.Discard()
	packed, plain, ok := z.convert(in, info, draft)
	if !ok {
		return
	}
	// The draft may be written into the old file, which must not show a private input to more users.
	if err = nil; old != nil && old.Mode().IsRegular() && old.Mode() != info.Mode() {
		err = z.Files.Chmod(name, info.Mode())
	}
	if err == nil {
		err = draft.Commit()
	}
	if err == nil {
		err = z.Files.Chtimes(name, gnu.InodeOf(info).Accessed, info.ModTime())
	}
	verb := "created"
	if err == nil && !z.options.Has("k") {
		if verb, err = "replaced with", z.Files.Remove(in.Name); err != nil {
			name = in.Name
		}
	}
	if err != nil {
		z.Failf("%s: %v", name, err)
	} else if z.options.Has("v") {
		z.Notef("%s:\t%s -- %s %s\n", in.Name, packed.ratio(plain), verb, name)
	}
}

// A tally counts the compressed bytes that pass through it.
type tally struct{ size, overhead int64 }

func (t *tally) Write(data []byte) (int, error) {
	t.size += int64(len(data))
	return len(data), nil
}

func (t *tally) ratio(plain int64) string {
	if plain == 0 {
		return "  0.0%"
	}
	return gnu.Sprintf("%5.1f%%", 100*float64(plain-t.size+t.overhead)/float64(plain))
}

func (z *zipper) convert(in *gnu.Input, info fs.FileInfo, out io.Writer) (packed *tally, plain int64, ok bool) {
	var header gzip.Header
	var err error
	if packed = (&tally{}); z.expands {
		header, plain, err = z.expand(bufio.NewReaderSize(io.TeeReader(in, packed), gnu.ReadSize), out)
	} else {
		level := cmp.Or(z.options.Last("1", "2", "3", "4", "5", "6", "7", "8", "9"), "6")
		writer, _ := gzip.NewWriterLevel(io.MultiWriter(out, packed), int(level[0]-'0'))
		if writer.OS = 3; info != nil && !z.options.Has("n") {
			writer.ModTime = info.ModTime()
			for _, b := range []byte(gnu.Base(in.Name)) { // the header holds Latin-1
				writer.Name += string(rune(b))
			}
		}
		plain, err = io.Copy(writer, in)
		header, err = writer.Header, cmp.Or(err, writer.Close())
	}
	if packed.overhead = 18; header.Name != "" {
		packed.overhead += int64(len(header.Name)) + 1
	}
	if err = cmp.Or(in.Err, err); err != nil {
		z.Notef("\n")
		z.Failf("%s: %s", in.Name, wordFailure(err))
	}
	return packed, plain, err == nil
}

func (z *zipper) expand(source *bufio.Reader, out io.Writer) (header gzip.Header, size int64, err error) {
	switch {
	case gnu.IsGzip(source):
	case z.options.Has("f") && z.options.Has("c"):
		size, err = io.Copy(out, source)
		return header, size, err
	case source.Buffered() == 0:
		return header, 0, io.ErrUnexpectedEOF
	default:
		return header, 0, errNotGzip
	}
	reader, err := gzip.NewReader(source)
	if err != nil {
		return header, 0, err
	}
	header = reader.Header
	if size, err = io.Copy(out, reader); errors.Is(err, gzip.ErrHeader) {
		z.warnf("decompression OK, trailing garbage ignored")
		err = nil
	}
	return header, size, err
}

func wordFailure(err error) string {
	_, isSystem := errors.AsType[*os.PathError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return "unexpected end of file"
	case errors.Is(err, gzip.ErrChecksum):
		return "invalid compressed data--crc error"
	case errors.Is(err, errNotGzip):
		return err.Error()
	case isSystem:
		return gnu.Sprintf("%v", err)
	}
	return "invalid compressed data--format violated"
}
