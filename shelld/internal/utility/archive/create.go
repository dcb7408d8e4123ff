package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/walk"
)

const (
	blockSize  = 512
	recordSize = 20 * blockSize
)

type packer struct {
	*archiver
	writer  *tar.Writer
	self    fs.FileInfo // the archive
	links   map[gnu.Identity]string
	waiting []*packing // to be opened together
	removes []*packing // children first
}

// A packing is a file on its way into the archive.
type packing struct {
	name string
	info fs.FileInfo
	gate *filegate.Gate
	done bool
}

func (a *archiver) create(appends bool) {
	if len(a.members) == 0 && !a.options.Has("T") {
		a.Usagef("Cowardly refusing to create an empty archive")
	}
	name, file, written := a.options.Value("f", "-"), a.Stdout, &tally{}
	compress := a.compressor(name)
	if name == "-" && (appends || file.IsTerminal()) {
		a.Fatalf("Refusing to write archive contents to terminal (missing -f option?)")
	}
	if name != "-" {
		flag := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
		if appends {
			flag = os.O_RDWR | os.O_CREATE
		}
		var err error
		file, err = a.Open(name, flag, 0o666)
		a.must(err, name, "Cannot open")
		defer func() { a.check(file.Close(), name, "Cannot close") }()
	}
	if appends {
		written.size = a.seekEnd(file, name, compress != nil)
	}
	out := a.NewWriter(file)
	var sink io.Writer = out
	if compress != nil {
		sink = compress(out)
	}
	k := &packer{archiver: a, writer: tar.NewWriter(io.MultiWriter(sink, written)), links: map[gnu.Identity]string{}}
	k.self, _ = file.Stat()
	for _, m := range a.members {
		k.addTree(m)
	}
	k.flush()
	a.must(k.writer.Close(), name, "Cannot write")
	_, _ = sink.Write(make([]byte, (recordSize-written.size%recordSize)%recordSize)) // out ends the utility if it fails
	if closer, ok := sink.(io.Closer); ok {
		a.must(closer.Close(), name, "Cannot write")
	}
	out.Flush()
	for i := 0; i < len(k.removes) && a.Status == 0; i++ {
		if f := k.removes[i]; f.done && f.info.IsDir() {
			k.check(f.gate.Rmdir(f.name), f.name, "Cannot remove")
		} else if f.done {
			k.check(f.gate.Remove(f.name), f.name, "Cannot remove")
		}
	}
}

func (a *archiver) compressor(name string) func(io.Writer) io.Writer {
	method := a.options.Last("z", "j", "J", "a")
	if method == "a" {
		method = map[string]string{".gz": "z", ".tgz": "z", ".xz": "J", ".txz": "J", ".bz2": "j", ".zst": "j"}[path.Ext(name)]
	}
	switch method {
	case "z":
		return func(out io.Writer) io.Writer { return gzip.NewWriter(out) }
	case "J":
		return func(out io.Writer) io.Writer {
			writer, err := xz.NewWriter(out)
			a.must(err, name, "Cannot write")
			return writer
		}
	case "j":
		a.Fatalf("only gzip (-z) and xz (-J) archives can be made")
	}
	return nil
}

// seekEnd moves to where the last entry of an archive ends.
func (a *archiver) seekEnd(file command.Stream, name string, compressed bool) (end int64) {
	for reader := tar.NewReader(file); ; {
		h, err := reader.Next()
		if errors.Is(err, io.EOF) && !compressed {
			break
		} else if err != nil || compressed {
			a.Usagef("Cannot update compressed or damaged archives")
		}
		end, _ = file.Seek(0, io.SeekCurrent)
		end += (h.Size + blockSize - 1) / blockSize * blockSize
	}
	_, err := file.Seek(end, io.SeekStart)
	a.must(err, name, "Cannot seek")
	return end
}

func (k *packer) addTree(m *member) {
	if m.gate != k.Files {
		k.flush()
		k.Files = m.gate
	}
	w := &walk.Walker{Program: k.Program, Keep: func(e *walk.Entry) bool { return !regex.MatchesSuffix(k.excluded, e.Path) }}
	if !k.options.Has("no-recursion") {
		w.Ahead = walk.Always
	}
	if k.options.Has("h") {
		w.Links = walk.FollowAll
	}
	w.Fail = func(e *walk.Entry, err error) {
		k.check(err, e.Path, map[bool]string{true: "Cannot stat", false: "Cannot open"}[e.Name == ""])
	}
	packed := map[*walk.Entry]*packing{}
	w.Enter = func(e *walk.Entry) bool {
		if info, err := w.Info(e); k.check(err, e.Path, "Cannot stat") {
			packed[e] = &packing{name: e.Path, info: info, gate: m.gate}
			k.queue(packed[e])
		}
		return w.Ahead != nil
	}
	w.Leave = func(e *walk.Entry) {
		if packed[e] != nil && k.options.Has("remove-files") {
			k.removes = append(k.removes, packed[e])
		}
		delete(packed, e)
	}
	if !regex.MatchesSuffix(k.excluded, m.name) {
		w.Walk(m.name)
	}
}

func (k *packer) queue(f *packing) {
	if k.waiting = append(k.waiting, f); len(k.waiting) == gnu.BatchSize {
		k.flush()
	}
}

func (k *packer) flush() {
	gnu.Together(k.waiting, func(files []*packing) {
		opened := k.Files.OpenEach(gnu.Map(files, func(f *packing) string {
			if !f.info.Mode().IsRegular() || k.isArchive(f.info) {
				return ""
			}
			return f.name
		}))
		defer gnu.CloseEach(opened)
		for i, f := range files {
			f.done = k.add(f.name, f.info, opened[i])
		}
	})
	k.waiting = nil
}

func (k *packer) isArchive(info fs.FileInfo) bool {
	return k.self != nil && k.self.Mode().IsRegular() && filegate.SameFile(info, k.self)
}

func (k *packer) add(name string, info fs.FileInfo, opened filegate.Result[*os.File]) bool {
	h := k.header(name, info)
	var content *gnu.Input
	switch identity := gnu.InodeOf(info).Identity; {
	case h == nil:
		return false
	case k.isArchive(info):
		k.Warnf("%s: file is the archive; not dumped", name)
		return false
	case k.links[identity] != "":
		h.Typeflag, h.Linkname, h.Size = tar.TypeLink, k.links[identity], 0
	case info.Mode().IsRegular():
		var err error
		if content, err = k.Adopt(name, opened, k.OpenFile); !k.check(err, name, "Cannot open") {
			return false
		}
		defer content.Close()
		if gnu.InodeOf(info).Links > 1 {
			k.links[identity] = h.Name
		}
	}
	if info.IsDir() {
		name = strings.TrimRight(name, "/") + "/"
	}
	k.show(h, name, k.options.Value("f", "-") == "-")
	k.must(k.writer.WriteHeader(h), name, "Cannot write")
	if content == nil {
		return true
	}
	left := h.Size
	for block := range content.Blocks {
		n, _ := k.writer.Write(block[:min(left, int64(len(block)))])
		if left -= int64(n); left == 0 {
			break
		}
	}
	if left > 0 {
		k.must(cmp.Or(content.Err, errors.New("the file shrank")), name, "Read error")
	}
	return true
}

func (k *packer) header(name string, info fs.FileInfo) *tar.Header {
	target, inode := "", gnu.InodeOf(info)
	if info.Mode().Type() == fs.ModeSymlink {
		var err error
		if target, err = k.Files.Readlink(name); !k.check(err, name, "Cannot readlink") {
			return nil
		}
	}
	h, err := tar.FileInfoHeader(info, target)
	if err != nil {
		k.Warnf("%s: socket ignored", name)
		return nil
	}
	if h.Name = k.transform(k.relative(name, "member names")); info.IsDir() {
		h.Name = strings.TrimRight(h.Name, "/") + "/"
	}
	h.Format, h.ModTime = tar.FormatGNU, h.ModTime.Truncate(time.Second)
	if k.options.Has("mtime") {
		h.ModTime = calendar.MustParse(k.Program, k.options.Value("mtime", ""))
	}
	h.Uid, h.Uname = k.account("owner", inode.User, gnu.UserName)
	h.Gid, h.Gname = k.account("group", inode.Group, gnu.GroupName)
	return h
}

// account applies --owner or --group: NAME, NUMBER or NAME:NUMBER.
func (k *packer) account(option string, own uint32, nameOf func(uint32) string) (id int, name string) {
	name, number, _ := strings.Cut(k.options.Value(option, strconv.Itoa(int(own))), ":")
	id, err := strconv.Atoi(cmp.Or(number, name))
	switch {
	case err != nil && name != "root":
		id = int(own)
	case err == nil && number == "":
		name = nameOf(uint32(id))
	}
	if k.options.Has("numeric-owner") || name == strconv.Itoa(id) {
		name = ""
	}
	return id, name
}
