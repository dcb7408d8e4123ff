"""Where a path leads: to pyd, or to the few folders that the interpreter's own sandbox holds."""

from __future__ import annotations

import errno
import sys

# The shim takes functions by name, here and elsewhere, so that a test which mocks those of os does not reach it.
from os import fspath, strerror
from posixpath import normpath

from .channel import Run
from .patching import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ENCODING = sys.getfilesystemencoding()
STREAMS = {b"/dev/stdin": 0, b"/dev/stdout": 1, b"/dev/stderr": 2}


class State:
    """What the kernel would keep for the process, if it could see the workspace."""

    cwd = b"/"
    umask = 0o022
    # Read-only folders, each with a final slash: the standard library and the like.
    library: tuple[bytes, ...] = ()
    # A writable folder that holds nothing of the host's, for shared memory.
    private = b"/dev/shm/"
    # The path of each descriptor from pyd, with the identity that tells if the number was reused.
    opened: dict[int, tuple[bytes, int, int]] = {}
    # A directory's descriptor would open paths around pyd, so a pipe stands in. These are their identities.
    directories: dict[tuple[int, int], bytes] = {}


def encode(path: Any) -> bytes:
    path = fspath(path)
    encoded = path if isinstance(path, bytes) else path.encode(ENCODING, "surrogateescape")
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def decode(name: bytes, like: Any = "") -> Any:
    return name if isinstance(like, bytes) else name.decode(ENCODING, "surrogateescape")


def failure(number: int, *names: Any, text: str = "") -> OSError:
    shown = [name if isinstance(name, int) else fspath(name) for name in names]
    if len(shown) == 2:
        shown.insert(1, None)
    return OSError(number, text or strerror(number), *shown)


def directory_of(fd: int) -> bytes | None:
    if not State.directories:
        return None
    status = native.fstat(fd)
    return State.directories.get((status.st_dev, status.st_ino))


def remember(fd: int, path: bytes) -> None:
    status = native.fstat(fd)
    State.opened.pop(fd, None)  # the latest comes last, since inodes are used again
    State.opened[fd] = (path, status.st_dev, status.st_ino)


def last_name(fd: int) -> bytes:
    """The path by which a descriptor's file was opened, which may no longer lead to it, or nothing."""
    status = native.fstat(fd)
    return next((path for path, *file in reversed(list(State.opened.values())) if file == [status.st_dev, status.st_ino]), b"")


def path_of(fd: int) -> bytes:
    """The path by which a descriptor, or the one that it duplicates, was opened, while that still leads to its file."""
    directory = directory_of(fd)
    if directory is not None:
        return directory
    status = native.fstat(fd)
    for path, device, inode in [State.opened.get(fd, (b"", -1, -1)), *State.opened.values()]:
        if (device, inode) == (status.st_dev, status.st_ino) and tuple(map(int, ask(fd, b"stat", path)[2:4])) == (inode, device):
            return path
    raise failure(errno.EPERM)


def follow_rename(source: bytes, target: bytes) -> None:
    """The kernel would keep hold of the working folder and the open files under their new names."""
    source, target = normpath(source), normpath(target)

    def moved(path: bytes) -> bytes:
        return target + path[len(source) :] if (path + b"/").startswith(source + b"/") else path

    State.cwd = moved(State.cwd)
    for fd, (path, device, inode) in list(State.opened.items()):
        State.opened[fd] = (moved(path.replace(b"/./", b"/")), device, inode)


def absolute(path: Any, dir_fd: int | None = None) -> bytes:
    if isinstance(path, int):
        return path_of(path)
    encoded = encode(path)
    if not encoded:
        raise failure(errno.ENOENT, path)
    if encoded.startswith(b"/"):
        return encoded
    base = State.cwd if dir_fd is None else directory_of(dir_fd)
    if base is None:
        raise failure(errno.ENOTDIR, path)
    return base.rstrip(b"/") + b"/" + encoded


def is_private(path: bytes) -> bool:
    return (path + b"/").startswith(State.private)


def is_native(path: bytes) -> bool:
    """Says whether the kernel can answer for a read. If this errs, the kernel refuses."""
    if b"/.." in path:
        path = normpath(path)
    return (path + b"/").startswith(State.library) or is_private(path)


def own_descriptor(path: bytes) -> int | None:
    folder, _, name = path.rpartition(b"/")
    if folder in (b"/dev/fd", b"/proc/self/fd") and name.isdigit():
        return int(name)
    return STREAMS.get(path)


def exchange(names: tuple[Any, ...], operation: bytes, *arguments: bytes | int) -> tuple[list[bytes], list[int]]:
    """Has pyd decide and do one operation. An error carries the names as the program gave them."""
    fields = [operation] + [item if isinstance(item, bytes) else b"%d" % item for item in arguments]
    reply, fds = Run.call(fields)
    if not reply:
        raise failure(errno.EIO, *names, text="the box's Python service has stopped")
    if reply[0] != b"0":
        raise failure(int(reply[0]), *names, text=reply[1].decode("utf-8", "replace"))
    return reply[1:], fds


def ask(name: Any, operation: bytes, *arguments: bytes | int) -> list[bytes]:
    return exchange((name,), operation, *arguments)[0]


def natively(name: Any, function: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return function(*args, **kwargs)
    except OSError as error:
        error.filename = name if isinstance(name, int) else fspath(name)
        raise
