package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"boxwood/services/config"
)

// Save writes the files under the current folder. A link that came with a clone leads no write out of it.
func (f Files) Save(replace bool) error {
	project, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer project.Close()
	files := []struct{ path, text string }{
		{filepath.Join(config.ProjectDir, "box.toml"), f.Config},
		{filepath.Join(config.ProjectDir, "policy.dw"), f.Policy},
	}
	for _, file := range files {
		if _, err := project.Lstat(file.path); err == nil && !replace {
			return fmt.Errorf("%s exists; edit it, or start again with `box init --force`", file.path)
		}
	}
	if err := project.MkdirAll(config.ProjectDir, 0o755); err != nil {
		return err
	}
	for _, file := range files {
		if err := project.Remove(file.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := project.WriteFile(file.path, []byte(file.text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
