package mount

import (
	"bytes"
	"encoding/binary"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// attributesOnly is the offset with which a notice leaves the kernel's pages alone. Such a notice takes no
// lock in the kernel, so it can be sent while a request is being served.
const attributesOnly = -1

const (
	naming  = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	watched = naming | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE |
		unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK
)

// echoPause is how long events gather while the mount itself makes changes. Its own come back as events too, and
// each notice that is sent while a program works on the file costs that program a request.
const echoPause = 10 * time.Millisecond

// watcher has the kernel drop the attributes of what changes around the mount. The kernel then asks for them
// on its next walk, and learns if a name has gone. In a directory that cannot be watched, nothing is cached.
type watcher struct {
	fs     *fileSystem
	fd     int
	file   *os.File
	byWD   map[int]*node // guarded by fs.mu
	drain  sync.Mutex
	buffer [64 << 10]byte
	// echoing says that the mount has made a change since the last pause.
	echoing atomic.Bool
}

func (fs *fileSystem) startWatcher() {
	w := &watcher{fs: fs, byWD: map[int]*node{}}
	fs.watcher = w
	var err error
	if w.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		return
	}
	w.file = os.NewFile(uintptr(w.fd), "inotify")
	if raw, err := w.file.SyscallConn(); err == nil {
		go func() {
			_ = raw.Read(func(uintptr) bool { // until the file is closed
				if w.echoing.Swap(false) {
					time.Sleep(echoPause)
				}
				fs.catchUp()
				return false
			})
		}()
	}
}

func (w *watcher) close() {
	w.drain.Lock()
	w.fs.mu.Lock()
	w.fd = -1
	w.fs.mu.Unlock()
	w.drain.Unlock()
	_ = w.file.Close() // it is nil if there never was one
}

// watch starts to watch a directory, and gives its count of events.
func (w *watcher) watch(n *node, path string) uint64 {
	w.fs.mu.Lock()
	defer w.fs.mu.Unlock()
	if n.watch != 0 {
		return n.events
	}
	if wd, err := unix.InotifyAddWatch(w.fd, path, watched); err == nil {
		if former := w.byWD[wd]; former != nil { // the same directory, under the name that it had
			former.watch = 0
		}
		n.watch, w.byWD[wd] = wd, n
	}
	return n.events
}

func (w *watcher) unwatch(n *node) {
	if n.watch != 0 {
		delete(w.byWD, n.watch)
		_, _ = unix.InotifyRmWatch(w.fd, uint32(n.watch)) // it has ended already if the directory is gone
		n.watch = 0
	}
}

// catchUp passes on every event that has happened.
func (fs *fileSystem) catchUp() {
	w := fs.watcher
	w.drain.Lock()
	defer w.drain.Unlock()
	for {
		n, _ := unix.Read(w.fd, w.buffer[:])
		if n <= 0 {
			return
		}
		for n, mask := range w.affected(w.buffer[:n]) {
			fs.invalidate(n, mask)
		}
	}
}

// affected reads events, and gives what has happened to each node.
func (w *watcher) affected(events []byte) map[*node]uint32 {
	w.fs.mu.Lock()
	defer w.fs.mu.Unlock()
	nodes := map[*node]uint32{}
	for len(events) > 0 {
		// struct inotify_event: watch, mask, cookie, length, name.
		wd, mask := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name, _, _ := bytes.Cut(events[unix.SizeofInotifyEvent:end], []byte{0})
		events = events[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 {
			for _, n := range w.fs.nodes {
				n.events++
				nodes[n] |= unix.IN_ATTRIB
			}
		}
		dir := w.byWD[wd]
		if dir == nil {
			continue
		}
		dir.events++
		if mask&unix.IN_IGNORED != 0 {
			delete(w.byWD, wd)
			dir.watch = 0
		}
		if len(name) == 0 || mask&naming != 0 {
			nodes[dir] |= unix.IN_ATTRIB
		}
		if child := dir.children[string(name)]; child != nil {
			nodes[child] |= mask
		}
	}
	return nodes
}

func (fs *fileSystem) invalidate(n *node, mask uint32) {
	fs.mu.Lock()
	written := mask&(unix.IN_MODIFY|unix.IN_CLOSE_WRITE) != 0
	n.changed = n.changed || written
	fs.mu.Unlock()

	if fs.server.InodeNotify(n.id, attributesOnly, 0) == fuse.ENOENT {
		// The reply that introduces the node is still on its way.
		time.AfterFunc(10*time.Millisecond, func() { fs.server.InodeNotify(n.id, attributesOnly, 0) })
	}
	// The other notices wait for locks that a request can hold, so they are sent apart, and only when needed.
	if written && fs.writtenOutside(n) { // It may be mapped.
		go fs.server.InodeNotify(n.id, 0, 0)
	}
	if mask&naming != 0 {
		fs.dropName(n)
	}
}

// dropName keeps clear of a busy directory: if fsd were killed while a notice waited for a request that it
// had yet to answer, neither could ever end.
func (fs *fileSystem) dropName(n *node) {
	fs.mu.Lock()
	open, parent, name := len(n.open) > 0, n.parent, n.name
	fs.mu.Unlock()
	if parent == nil || !fs.misleads(n, open) {
		return
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if parent.busy > 0 {
		time.AfterFunc(10*time.Millisecond, func() { fs.dropName(n) })
	} else if n.parent == parent && n.name == name {
		go fs.server.EntryNotify(parent.id, name)
	}
}

// misleads says that the kernel would go on using a name that is no longer the node's. It does if the node is
// open, and so answers for its own attributes, or if it turns a call away for the node's type alone. A name that
// has gone counts too: the kernel would never forget its node.
func (fs *fileSystem) misleads(n *node, open bool) bool {
	_, path, err := fs.locate(n.id)
	if err != nil {
		return false
	}
	now, err := lookup(fs.plain, path)
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if err != nil {
		return !n.removed
	}
	return now.Mode&unix.S_IFMT != n.stat.Mode&unix.S_IFMT || open && !sameFile(now, &n.stat)
}
