package config

import "os"

// StateRoot returns what Config.StateRoot would be, for a command that concerns no one box.
func StateRoot() (string, error) {
	home, err := os.UserHomeDir()
	return (&Config{Home: resolve(home)}).userDir("XDG_STATE_HOME", ".local/state"), err
}
