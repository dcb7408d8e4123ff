package decider

import "golang.org/x/sys/unix"

// On macOS this clock goes on during sleep.
const uptimeClock = unix.CLOCK_MONOTONIC
