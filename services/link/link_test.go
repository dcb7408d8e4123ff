package link

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"testing"
)

func pair(t testing.TB) (near, far *Conn) {
	near, file, err := Pair()
	if err == nil {
		far, err = FromFile(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

func TestTheLargestFrameArrivesAndOneMoreIsRefused(t *testing.T) {
	near, far := pair(t)
	body, files := bytes.Repeat([]byte("x"), MaxBytes+1), slices.Repeat([]*os.File{os.Stdin}, MaxFiles+1)
	for _, err := range []error{near.SendBytes(body), near.SendBytes(nil, files...)} {
		if !errors.Is(err, errTooLarge) {
			t.Errorf("past the limit: %v", err)
		}
	}
	go func() {
		_ = near.SendBytes(body[1:], files[1:]...)
		_, _ = near.Write(binary.BigEndian.AppendUint32(nil, MaxBytes+1))
	}()
	got, received, err := far.ReceiveBytes()
	CloseAll(received)
	if err != nil || len(got) != MaxBytes || len(received) != MaxFiles {
		t.Errorf("got %d bytes and %d descriptors: %v", len(got), len(received), err)
	}
	if _, _, err := far.ReceiveBytes(); !errors.Is(err, errTooLarge) {
		t.Errorf("a length past the limit: %v", err)
	}
}

// FuzzFrames checks that the frames of any stream are its very bytes, and that only a whole one is given.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x02{}\x00\x00\x00\x00\x00\x00\x00\x09cut"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var again []byte
		for stream := bytes.NewReader(data); ; {
			body, err := ReadBytes(stream, nil)
			if err != nil {
				if !bytes.HasPrefix(data, again) || errors.Is(err, io.EOF) && len(again) != len(data) {
					t.Fatalf("read %q, and then %v", again, err)
				}
				return
			}
			again = append(binary.BigEndian.AppendUint32(again, uint32(len(body))), body...)
		}
	})
}
