package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

const (
	poll      = 25 * time.Millisecond
	heartbeat = 2 * time.Second
	abandoned = time.Minute
)

// await calls try until it gets a lock.
func await(ctx context.Context, path string, try func() (busy bool, err error)) error {
	for {
		if busy, err := try(); !busy {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("another program holds %s; try again in a minute", path)
		case <-time.After(poll):
		}
	}
}

// lockFile takes a lock of the kind that Codex does: flock, on a file that stays.
func lockFile(ctx context.Context, path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := await(ctx, path, func() (bool, error) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		return errors.Is(err, syscall.EWOULDBLOCK), err
	}); err != nil {
		file.Close()
		return nil, err
	}
	return func() { file.Close() }, nil
}

func lockFolders(ctx context.Context, first, second string) (unlock func(), err error) {
	unlockFirst, err := lockFolder(ctx, first)
	if err != nil {
		return nil, err
	}
	unlockSecond, err := lockFolder(ctx, second)
	if err != nil {
		unlockFirst()
		return nil, err
	}
	return func() { unlockSecond(); unlockFirst() }, nil
}

// lockFolder takes a lock of the kind that Claude Code does: a folder, whose holder keeps its time fresh.
func lockFolder(ctx context.Context, path string) (unlock func(), err error) {
	if err := await(ctx, path, func() (bool, error) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(path) // another may have been quicker
		}
		err := os.Mkdir(path, 0o700)
		return errors.Is(err, fs.ErrExist), err
	}); err != nil {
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
