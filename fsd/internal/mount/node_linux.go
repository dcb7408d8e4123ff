package mount

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// cacheFor bounds how long a change that inotify does not report, such as one over NFS, goes unseen by stat.
const cacheFor = time.Minute

// node is one path that the kernel knows.
type node struct {
	id      uint64
	lookups uint64
	// parent is nil for the root, whose name is its path, and for a node that has lost its name.
	parent   *node
	name     string
	children map[string]*node
	// removed says that the name was lost through this mount, so that the kernel knows it.
	removed bool

	// stat is what the kernel was last told.
	stat unix.Stat_t
	// changed says that the kernel's pages may be out of date.
	changed bool
	// shared says that the file has had other names, through which it can change with no event on this one.
	shared bool
	// writing counts the writes under way, and written is the file's time after the last of them.
	writing int
	written unix.Timespec
	open    []*handle
	locks   map[uint64]*lockOwner
	// claiming guards claim, in place of the file system's lock, and is taken before that.
	claiming sync.Mutex
	claim    *claim

	// watch is a directory's inotify watch, if it has one, and events counts what that has reported.
	watch  int
	events uint64
	// busy counts the requests under way for which the kernel has locked a directory.
	busy int
}

// sameFile may be fooled by a reused inode number, which differs then reports as a change.
func sameFile(a, b *unix.Stat_t) bool {
	return a.Ino == b.Ino && a.Dev == b.Dev && a.Mode&unix.S_IFMT == b.Mode&unix.S_IFMT
}

func differs(a, b *unix.Stat_t) bool { return a.Ctim != b.Ctim || a.Mtim != b.Mtim || a.Size != b.Size }

func isDir(stat *unix.Stat_t) bool { return stat.Mode&unix.S_IFMT == unix.S_IFDIR }

// locate gives a node and its path.
func (fs *fileSystem) locate(id uint64) (*node, string, error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	n := fs.nodes[id]
	if n == nil {
		return &node{}, "", unix.ESTALE
	}
	names := make([]string, 0, 16)
	top := n
	for ; top.parent != nil; top = top.parent {
		names = append(names, top.name)
	}
	switch {
	case top.removed:
		return n, "", unix.ENOENT
	case top.id != fuse.FUSE_ROOT_ID:
		return n, "", unix.ESTALE
	}
	names = append(names, top.name)
	slices.Reverse(names)
	return n, strings.Join(names, "/"), nil
}

// folder is a directory whose entries are about to be examined.
type folder struct {
	*node
	path string
	// seen is the count of events before that.
	seen uint64
}

func (fs *fileSystem) enter(id uint64) (folder, error) {
	n, path, err := fs.locate(id)
	if err != nil {
		return folder{}, err
	}
	return folder{n, path, fs.watcher.watch(n, path)}, nil
}

func (f folder) join(name string) string { return f.path + "/" + name }

// occupy marks a directory as busy, until the function that it returns is called.
func (fs *fileSystem) occupy(id uint64) (leave func()) {
	count := func(change int) {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		if n := fs.nodes[id]; n != nil {
			n.busy += change
		}
	}
	count(1)
	fs.watcher.echoing.Store(true)
	return func() { count(-1) }
}

// admit tells the kernel about an entry.
func (fs *fileSystem) admit(dir folder, name string, stat *unix.Stat_t, out *fuse.EntryOut) *node {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	n := dir.children[name]
	if n == nil || !sameFile(&n.stat, stat) {
		fs.lastID++
		n = &node{id: fs.lastID, stat: *stat}
		fs.nodes[n.id] = n
		n.attach(dir.node, name)
	}
	n.lookups++
	n.update(stat)
	out.NodeId, out.Attr = n.id, attributes(stat)
	if dir.watch != 0 {
		out.SetEntryTimeout(cacheFor)
		if dir.events == dir.seen {
			out.SetAttrTimeout(n.lifetime())
		}
	}
	return n
}

// lifetime is how long the kernel may keep a node's attributes. A directory's change with its entries,
// which only its own watch reports.
func (n *node) lifetime() time.Duration {
	watched := n.parent != nil && n.parent.watch != 0 || n.id == fuse.FUSE_ROOT_ID
	if !watched || n.shared || isDir(&n.stat) && n.watch == 0 {
		return 0
	}
	return cacheFor
}

func (n *node) update(stat *unix.Stat_t) {
	n.changed = n.changed || differs(&n.stat, stat)
	n.shared = n.shared || stat.Nlink > 1 && !isDir(stat)
	n.stat = *stat
}

func (n *node) attach(parent *node, name string) {
	if previous := parent.children[name]; previous != nil {
		previous.detach()
	}
	if parent.children == nil {
		parent.children = map[string]*node{}
	}
	n.parent, n.name, parent.children[name] = parent, name, n
}

func (n *node) detach() {
	if n.parent != nil {
		delete(n.parent.children, n.name)
		n.parent = nil
	}
}

// remove notes that a directory has lost an entry through this mount.
func (n *node) remove(name string) {
	if child := n.children[name]; child != nil {
		child.detach()
		child.removed = true
	}
}

func (fs *fileSystem) Forget(id, count uint64) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	n := fs.nodes[id]
	if n == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	if n.lookups -= min(count, n.lookups); n.lookups == 0 {
		delete(fs.nodes, id)
		n.detach()
		fs.watcher.unwatch(n)
	}
}

func attributes(s *unix.Stat_t) fuse.Attr {
	return fuse.Attr{
		Ino: s.Ino, Size: uint64(s.Size), Blocks: uint64(s.Blocks), Blksize: uint32(s.Blksize),
		Atime: uint64(s.Atim.Sec), Mtime: uint64(s.Mtim.Sec), Ctime: uint64(s.Ctim.Sec),
		Atimensec: uint32(s.Atim.Nsec), Mtimensec: uint32(s.Mtim.Nsec), Ctimensec: uint32(s.Ctim.Nsec),
		Mode: s.Mode, Nlink: uint32(s.Nlink), Owner: fuse.Owner{Uid: s.Uid, Gid: s.Gid}, Rdev: uint32(s.Rdev),
	}
}
