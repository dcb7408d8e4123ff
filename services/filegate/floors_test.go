package filegate_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
	"boxwood/services/vocabulary"
)

func TestNoPermitReachesAFloor(t *testing.T) {
	w := newWorld(t, ".ssh/key", ".ssh/known_hosts", ".bashrc", "work/.box/box.toml", "work/x", "key -> .ssh/key",
		"other/private/box.lock", "other/bin/sh", "plain/bin/sh", "evil/fish/config.fish")
	must(t, os.Link(w.home+"/work/.box/box.toml", w.home+"/alias"))
	var config unix.Stat_t
	must(t, unix.Stat(w.home+"/alias", &config))
	w.configure(func(s *filegate.Settings) {
		s.BoxMarker = "private/box.lock"
		s.Floors = []filegate.Floor{
			{Path: w.home + "/.ssh", Why: "Keys.", Lifts: []filegate.Lift{{Path: w.home + "/.ssh/known_hosts"}}},
			{Path: w.home + "/.bashrc", Why: "Code.", Readable: true},
			{Path: w.home + "/.config/fish", Why: "Code.", Readable: true},
			{Path: w.home + "/work/.box/box.toml", Why: "Config.", Dev: uint64(config.Dev), Ino: config.Ino}, //nolint:unconvert // Dev is narrower on macOS
		}
	})
	before := snapshot(t, w.home)
	refused := map[string]error{
		"read":                   errOf(w.ReadFile(".ssh/key")),
		"read through a link":    errOf(w.ReadFile("key")),
		"read a hard link":       errOf(w.ReadFile("alias")),
		"list":                   errOf(w.List(".ssh")),
		"look up":                errOf(w.Lookup(".ssh/key")),
		"write a lifted read":    w.WriteFile(".ssh/known_hosts", nil, 0o600),
		"write":                  w.WriteFile(".bashrc", nil, 0o600),
		"delete":                 w.Remove(".bashrc"),
		"replace":                w.Rename("work/x", ".bashrc"),
		"hard link":              w.Link(".bashrc", "rc"),
		"plant a link above":     w.Symlink("evil", ".config"),
		"move a folder above":    w.Rename("evil", ".config"),
		"move a parent":          w.Rename("work", "moved"),
		"delete a parent":        w.RemoveAll("work", nil),
		"another box":            w.WriteFile("other/bin/sh", nil, 0o600),
		"move another box":       w.Rename("other", "moved"),
		"outside":                errOf(w.ReadFile("/etc/passwd")),
		"above":                  errOf(w.List("..")),
		"a device's own entry":   w.Chmod("/dev/null", 0o666),
		"a gate that never asks": errOf(w.Undecided().ReadFile("key")),
	}
	for name, err := range refused {
		if !isDenial(err) || !strings.Contains(err.Error(), "[policy: enforcement:reach-floor]: ") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if after := snapshot(t, w.home); after != before {
		t.Errorf("the disk became\n%s", after)
	}
	events := w.policy.Events()
	for _, event := range events {
		if event.Floor != vocabulary.ReachFloor {
			t.Errorf("recorded %+v", event)
		}
	}
	if len(events) != len(refused)-1 {
		t.Errorf("%d refusals left %d records", len(refused)-1, len(events))
	}

	if entries, err := w.List("work/.box"); len(entries) != 0 || err != nil {
		t.Errorf("the config's folder lists as %v, %v", entries, err)
	}
	must(t, errOf(w.ReadFile(".bashrc")))
	must(t, errOf(w.ReadFile(".ssh/known_hosts")))
	must(t, errOf(w.Lookup("work/.box/box.toml")))
	must(t, w.WriteFile("plain/bin/sh", nil, 0o600))
	must(t, w.WriteFile(".sshfs", nil, 0o600))
	must(t, w.Mkdir(".config", 0o700))
}

func TestScratchAndDevicesNeedNoPermit(t *testing.T) {
	w := newWorld(t, "tmp/work/")
	w.configure(func(s *filegate.Settings) { s.Scratch, s.Reach = w.home+"/tmp", []string{w.home + "/tmp/work"} })
	for name, scratch := range map[string]bool{"tmp/a": true, "/dev/null": true, "tmp/work/a": false} {
		must(t, w.WriteFile(name, []byte("x"), 0o600))
		if events := w.policy.Events(); events[len(events)-1].Scratch != scratch {
			t.Errorf("%s: %+v", name, events[len(events)-1])
		}
	}
}
