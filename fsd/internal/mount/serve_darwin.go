package mount

import (
	"errors"
	"os"

	"boxwood/bus"
	"boxwood/services/filegate"
)

type fileSystem struct{}

func (*fileSystem) catchUp() {}

func serve(*bus.Mount, filegate.Mediator, func(string), *os.File) (*fileSystem, error) {
	return nil, errors.New("macOS has no file gate for native programs")
}
