package main

import "errors"

func bare(string) error { return errors.ErrUnsupported }
