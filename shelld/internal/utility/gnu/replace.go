package gnu

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"

	"boxwood/services/filegate"
)

// RandomName returns n random letters and digits.
func RandomName(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	name := make([]byte, n)
	for i := range name {
		name[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(name)
}

// Replace makes a new entry beside name, by calling create with an unused name,
// and renames it over name. If either step fails, name is as it was.
func (p *Program) Replace(name string, create func(temporary string) error) error {
	temporary := filegate.Join(Dir(name), "."+p.Name+RandomName(10))
	if err := create(temporary); err != nil {
		return err
	}
	err := p.Files.Rename(temporary, name)
	if err != nil {
		_ = p.Files.Remove(temporary)
	}
	return err
}

// Rewrite gives a file new content, in place: the policy then decides a write of
// that very file, which a temporary file renamed over it would turn into a move,
// and its mode and links stay. If the write fails, the old content is put back.
func (p *Program) Rewrite(name string, old, content []byte) error {
	file, err := p.Files.OpenFile(name, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) && !IsDenial(err) {
		file, err = p.openReadOnlyFile(name, err)
	}
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err != nil {
		content = old
		_, _ = file.WriteAt(old, 0)
	}
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

// openReadOnlyFile opens for writing a file whose mode forbids it. The GNU tools
// edit such a file, because they replace it.
func (p *Program) openReadOnlyFile(name string, refusal error) (*os.File, error) {
	info, err := p.Files.Stat(name)
	if err != nil || p.Files.Chmod(name, info.Mode()|0o200) != nil {
		return nil, refusal
	}
	defer func() { _ = p.Files.Chmod(name, info.Mode()) }()
	return p.Files.OpenFile(name, os.O_WRONLY, 0)
}
