package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func readData(t *table) map[string]string {
	files := map[string]string{}
	for _, name := range t.names() {
		if !filepath.IsLocal(name) {
			t.fail(name, `is not a path in ${BOX_DATA}; write a relative one in quotes, such as "pi/settings.json"`)
		}
		files[name] = t.string(name, "")
	}
	return files
}

// MakeFolders makes the folders of Create, and each file of Data that is not there yet.
func (c *Config) MakeFolders() error {
	for _, dir := range c.Create {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if len(c.Data) == 0 {
		return nil
	}
	if err := os.MkdirAll(c.DataDir, 0o700); err != nil {
		return err
	}
	// The box writes in this folder, so no link in it may lead out.
	data, err := os.OpenRoot(c.DataDir)
	if err != nil {
		return err
	}
	defer data.Close()
	for name, content := range c.Data {
		if _, err := data.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := errors.Join(data.MkdirAll(filepath.Dir(name), 0o700), data.WriteFile(name, []byte(content), 0o600)); err != nil {
			return fmt.Errorf("writing [data] in %s: %w", c.DataDir, err)
		}
	}
	return nil
}
