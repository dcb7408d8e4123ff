package config

import "errors"

// Find returns the config that a command should use: named, unless it is empty; else ./box.toml or
// ./.box/box.toml.
func Find(named string) (string, error) { return named, nil }

// Load reads and checks a box.toml.
func Load(file string) (*Config, error) { return nil, errors.ErrUnsupported }
