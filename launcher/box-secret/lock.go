package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

const (
	heartbeat = 2 * time.Second
	abandoned = time.Minute
)

// lock takes a lock of the kind that Claude Code does: a folder, whose holder keeps its time fresh.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	for err = os.Mkdir(path, 0o700); errors.Is(err, fs.ErrExist); err = os.Mkdir(path, 0o700) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > abandoned && os.Remove(path) == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("another program holds %s; try again in a minute", path)
		case <-time.After(25 * time.Millisecond):
		}
	}
	if err != nil {
		return nil, err
	}
	released := make(chan struct{})
	go func() {
		for {
			select {
			case <-released:
				return
			case now := <-time.After(heartbeat):
				_ = os.Chtimes(path, now, now) // at worst the lock looks older than it is
			}
		}
	}()
	return func() {
		close(released)
		_ = os.Remove(path) // one that is left behind is taken over
	}, nil
}
