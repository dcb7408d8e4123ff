package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

const head = `{"jsonrpc":"2.0","id":1,`

var refused = []string{
	``, `[]`, `null`, `{}`, head + `"method":"a"} {}`, head + `"method":"a"`,
	head + `"method":"a","method":"b"}`, head + `"method":"a","\u006dethod":"b"}`, head + `"method":"a","METHOD":"b"}`,
	head + `"method":"a","result":{}}`, head + `"result":{},"error":{}}`, head + `"method":1}`, head + `"method":"Tools/Call"}`,
	head + `"method":"tools/call\u0000"}`, head + `"method":"a","paramſ":{}}`, head + `"method":"a","params":[]}`,
	head + `"method":"a","params":{"name":"rm","NAME":"ls"}}`, head + `"method":"a","params":{"name\u0000":"ls"}}`,
	head + `"method":"a","params":{"a":[{"b":1,"b":2}]}}`, head + `"method":"a","params":{"name":"\ud800"}}`,
	head + "\"method\":\"a\",\"params\":{\"name\":\"\xff\"}}",
	head + `"method":"a","params":{"a":` + strings.Repeat("[", 9999) + strings.Repeat("]", 9999) + `}}`,
	head + `"method":"resources/read","params":{"uri":["file:///x"]}}`,
	`{"jsonrpc":"2.0","id":null,"method":"a"}`, `{"jsonrpc":"2.0","id":{},"method":"a"}`, `{"id":1,"method":"a"}`,
}

func TestRefused(t *testing.T) {
	for _, text := range refused {
		if _, err := FromClient([]byte(text)); err == nil {
			t.Errorf("accepted %.100s", text)
		}
	}
	if _, err := FromServer([]byte(head + `"result":{"text":"\ud83d"}}`)); err != nil {
		t.Errorf("a server's cut string was refused: %v", err)
	}
}

// FuzzFromClient holds an accepted frame against encoding/json, which ignores case and repeats.
func FuzzFromClient(f *testing.F) {
	f.Add(head + ` "method" : "tools/call", "params" : {"name" :"ls", "arguments":{"a":1e400}} }`)
	for _, text := range refused {
		f.Add(text[:min(len(text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		frame, err := FromClient([]byte(text))
		if err != nil {
			return
		}
		var loose struct {
			Method string
			Params struct{ Name, Arguments json.RawMessage }
		}
		if err := json.Unmarshal([]byte(text), &loose); err != nil {
			t.Fatal(err)
		}
		if loose.Method != frame.Method || !bytes.Equal(loose.Params.Name, frame.Params["name"]) || !bytes.Equal(loose.Params.Arguments, frame.Params["arguments"]) {
			t.Fatalf("read as %+v and as %+v", loose, frame)
		}
	})
}

func TestKey(t *testing.T) {
	for _, same := range [][2]string{{`1`, `1.0`}, {`0`, `-0`}, {`"a"`, `"\u0061"`}, {`9007199254740992`, `9007199254740993`}} {
		if Key([]byte(same[0])) != Key([]byte(same[1])) {
			t.Errorf("%v differ", same)
		}
	}
	if Key([]byte(`1`)) == Key([]byte(`"1"`)) {
		t.Error("a string is taken for a number")
	}
}

func TestLinesAtTheLimit(t *testing.T) {
	full := strings.Repeat("x", MaxBytes)
	lines := NewLines(strings.NewReader(full + "\r\n" + full + "x\n" + full + full + "\nlast"))
	for i, want := range []struct {
		length int
		err    error
	}{{MaxBytes, nil}, {4096, ErrTooLarge}, {4096, ErrTooLarge}, {4, nil}, {0, io.EOF}} {
		if line, err := lines.Next(); len(line) != want.length || !errors.Is(err, want.err) {
			t.Fatalf("line %d: %d bytes, %v", i, len(line), err)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("one\r\n\ntwo\rthree\r\r\nlast")
	f.Fuzz(func(t *testing.T, text string) {
		lines := NewLines(iotest.HalfReader(strings.NewReader(text)))
		for want := range strings.Lines(text) {
			if line, err := lines.Next(); err != nil || string(line) != strings.TrimSuffix(strings.TrimSuffix(want, "\n"), "\r") {
				t.Fatalf("got %q, %v for %q", line, err, want)
			}
		}
		if line, err := lines.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("got %q, %v at the end", line, err)
		}
	})
}
