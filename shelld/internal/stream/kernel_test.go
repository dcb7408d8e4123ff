package stream

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileTakesItsLimitAndNoMore(t *testing.T) {
	name := filepath.Join(t.TempDir(), "f")
	opened, err := os.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	file := FromOS(opened, 5)
	defer file.Release()
	for _, write := range []struct {
		text string
		want error
	}{{"abc", nil}, {"de", nil}, {"f", ErrLimit}} {
		if _, err := file.Write(t.Context(), []byte(write.text)); !errors.Is(err, write.want) {
			t.Errorf("writing %q: %v, want %v", write.text, err, write.want)
		}
	}
	if text, err := os.ReadFile(name); string(text) != "abcde" {
		t.Errorf("the file holds %q: %v", text, err)
	}
}
