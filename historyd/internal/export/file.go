package export

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"boxwood/historyd/internal/records"
	"boxwood/services/chain"
	"boxwood/services/history"
)

const writeBytes = 256 << 10

// fileSink appends requests to a file, one a line, in a chain of their own. The seal is the commit: lines
// past it are taken back and written again, so each record is in the file once.
type fileSink struct {
	*marker
	file   *os.File
	writer chain.Writer
	buffer []byte
	// held is the latest request, kept back so that the last of a commit can be signed.
	held []byte
	// clean says that nothing has been written since the file was last seen to end at the seal.
	clean bool
	// failure is that of a write, which spoils the commit.
	failure error
}

func openDeclaredFile(store *history.Store, path string, file *os.File) (*fileSink, error) {
	f := &fileSink{file: file}
	var err error
	f.marker, err = openMarker(store, history.DeclaredRecords(path).SealName, func(seal *chain.Seal) (err error) {
		seal.Size, err = f.endLine()
		seal.Skip = seal.Size
		return err
	})
	return f, err
}

func (f *fileSink) begin() error {
	if f.clean {
		return nil
	}
	f.buffer, f.held, f.failure = f.buffer[:0], f.held[:0], nil
	if f.hasOwnTail() {
		if err := f.file.Truncate(f.seal.Size); err != nil {
			return err
		}
	}
	// A file that someone has changed is left as it is, for `box verify` to find, and the chain goes on.
	size, err := f.endLine()
	if err != nil {
		return err
	}
	f.writer = chain.NewWriter(f.seal.Position, f.store.Key(), f.seal.Key)
	if size == 0 || size != f.seal.Size {
		f.writer.OpenFile()
	}
	if seal := f.seal; seal.Closed || size != seal.Size {
		seal.Closed, seal.Size = false, size
		err = f.amend(seal)
	}
	f.clean = err == nil
	return err
}

// hasOwnTail reports whether there are bytes past the seal, and only such as an interrupted write leaves.
func (f *fileSink) hasOwnTail() bool {
	lines := chain.NewLines(io.NewSectionReader(f.file, f.seal.Size, 1<<62))
	for at := f.seal.Position; ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return len(line) > 0 || at != f.seal.Position
		}
		body, link, err := chain.Split(line)
		if at = at.Next(body); err != nil || f.seal.Closed || at != link.Position {
			return !f.seal.Closed && bytes.IndexByte(line, 0) >= 0
		}
	}
}

// endLine makes the file end with a whole line, and returns its size.
func (f *fileSink) endLine() (int64, error) {
	size, err := f.file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return 0, err
	}
	last := []byte{0}
	if _, err := f.file.ReadAt(last, size-1); err != nil || last[0] == '\n' {
		return size, err
	}
	_, err = f.file.WriteString("\n")
	return size + 1, err
}

func (f *fileSink) write(_ context.Context, _ records.Signal, request []byte) error {
	f.clean = false
	f.release(false, writeBytes)
	f.held = append(f.held, request...)
	return f.failure
}

// release chains the held request, and writes the buffer if it has more bytes than limit.
func (f *fileSink) release(checkpoint bool, limit int) {
	if len(f.held) > 0 {
		f.buffer, f.held = f.writer.Append(f.buffer, f.held, checkpoint), f.held[:0]
	}
	if len(f.buffer) > limit && f.failure == nil {
		_, f.failure = f.file.Write(f.buffer)
		f.buffer = f.buffer[:0]
	}
}

func (f *fileSink) commit(reached progress, final bool) (err error) {
	seal := f.seal
	if !f.clean {
		f.release(true, 0)
		seal.Size, err = f.file.Seek(0, io.SeekEnd)
		if err := errors.Join(f.failure, err, f.file.Sync()); err != nil {
			return err
		}
	}
	seal.Position, seal.Closed = f.writer.Position, final
	err = f.save(seal, reached)
	f.clean = err == nil
	return err
}
