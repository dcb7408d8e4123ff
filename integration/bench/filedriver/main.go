// filedriver times native work, the same way in a box and outside. It prints the median, in nanoseconds.
//
//	filedriver run COUNT PROGRAM ARGS...   running a program
//	filedriver open COUNT FILE             opening and closing a file
//	filedriver bare COUNT FILE             the same through go-fuse's own loopback file system
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

func main() {
	count, err := strconv.Atoi(os.Args[2])
	check(err)
	switch args := os.Args[3:]; os.Args[1] {
	case "run":
		median(count, func() {
			command := exec.Command(args[0], args[1:]...)
			command.Stderr = os.Stderr
			check(command.Run())
		})
	case "open":
		median(count, func() {
			fd, err := syscall.Open(args[0], syscall.O_RDONLY, 0)
			check(err)
			check(syscall.Close(fd))
		})
	case "bare":
		check(bare(args[0]))
	}
}

func median(count int, work func()) {
	times := make([]time.Duration, count)
	for i := range times {
		start := time.Now()
		work()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	fmt.Println(times[(count-1)/2].Nanoseconds())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
