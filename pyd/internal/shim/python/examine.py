"""The calls of os that read names and metadata."""

from __future__ import annotations

import errno
import os
import posix
import posixpath
import stat as kinds
from os import fspath
from posixpath import abspath, dirname, join, normpath

from .patching import native, system_call
from .paths import State, absolute, ask, decode, directory_of, encode, failure, is_native, natively, own_descriptor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def stat_result(fields: list[bytes]) -> os.stat_result:
    *basic, accessed, modified, changed, blksize, blocks, rdev = map(int, fields[1:])
    extra: dict[str, float] = {"st_blksize": blksize, "st_blocks": blocks, "st_rdev": rdev}
    for name, nanoseconds in (("st_atime", accessed), ("st_mtime", modified), ("st_ctime", changed)):
        seconds, rest = divmod(nanoseconds, 1_000_000_000)
        basic.append(seconds)
        extra[name] = seconds + rest * 1e-9
        extra[name + "_ns"] = nanoseconds
    return os.stat_result(basic, extra)


@system_call
def stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    if isinstance(path, int):
        return fstat(path)
    full = absolute(path, dir_fd)
    if is_native(full):
        return natively(path, native.stat, full, follow_symlinks=follow_symlinks)
    fd = own_descriptor(full)
    if fd is not None:
        return fstat(fd)
    try:
        return stat_result(ask(path, b"stat" if follow_symlinks else b"lstat", full))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    return stat_outside(path, normpath(full))


def stat_outside(path: Any, full: bytes) -> os.stat_result:
    """Programs search the folders above their own. Beyond the gate's reach, those are there and empty."""
    if any(folder.startswith(full.rstrip(b"/") + b"/") for folder in (State.cwd, os.environb.get(b"HOME", b""))):
        full = b"/"
    if not native.access(full, os.F_OK):
        raise failure(errno.ENOENT, path)
    return natively(path, native.stat, full)


@system_call
def lstat(path: Any, *, dir_fd: int | None = None) -> os.stat_result:
    return stat(fspath(path), dir_fd=dir_fd, follow_symlinks=False)


@system_call
def fstat(fd: int) -> os.stat_result:
    directory = directory_of(fd)
    return native.fstat(fd) if directory is None else stat(directory)


@system_call
def statvfs(path: Any) -> os.statvfs_result:
    full = absolute(path)
    if is_native(full):
        return natively(path, native.statvfs, full)
    return os.statvfs_result([int(field) for field in ask(path, b"statfs", full)])


@system_call
def access(path: Any, mode: int, *, dir_fd: int | None = None, effective_ids: bool = False, follow_symlinks: bool = True) -> bool:
    try:
        full = absolute(path, dir_fd)
        if is_native(full):
            return native.access(full, mode)
        if follow_symlinks or not kinds.S_ISLNK(lstat(full).st_mode):
            ask(path, b"access", full, mode)
    except OSError:
        return False
    return True


@system_call
def readlink(path: Any, *, dir_fd: int | None = None) -> Any:
    full = absolute(path, dir_fd)
    target = natively(path, native.readlink, full) if is_native(full) else ask(path, b"readlink", full)[0]
    return decode(target, fspath(path))


@system_call
def getcwd() -> str:
    return decode(State.cwd)


@system_call
def getcwdb() -> bytes:
    return State.cwd


@system_call
def chdir(path: Any) -> None:
    State.cwd = ask(path, b"chdir", absolute(path))[0]


@system_call
def fchdir(fd: Any) -> None:
    chdir(fd if isinstance(fd, int) else fd.fileno())


def entries(path: Any) -> list[Any]:
    """Gives each entry's name, as the path is spelled, and its type and inode, which int reads."""
    full = absolute(path)
    if is_native(full):
        with natively(path, native.scandir, full if isinstance(path, bytes) else decode(full)) as found:
            return [field for e in found for field in (e.name, kind_of(e), e.inode())]
    fields = ask(path, b"list", full)
    return fields if isinstance(path, bytes) or not fields else decode(b"\0".join(fields)).split("\0")


def kind_of(entry: Any) -> int:
    return kinds.S_IFLNK if entry.is_symlink() else kinds.S_IFDIR if entry.is_dir() else kinds.S_IFREG


def given(path: Any) -> Any:
    return "." if path is None else path if isinstance(path, int) else fspath(path)


@system_call
def listdir(path: Any = None) -> list[Any]:
    path = given(path)
    full = absolute(path)
    if is_native(full):
        return natively(path, native.listdir, full if isinstance(path, bytes) else decode(full))
    return entries(path)[0::3]


class DirEntry:
    __module__ = "posix"
    __slots__ = ("name", "path", "_folder", "_kind", "_inode", "_stats")
    __class_getitem__ = classmethod(type(list[int]))  # type: ignore[var-annotated]

    def __init__(self, prefix: Any, folder: bytes, name: Any, kind: int, inode: Any) -> None:
        self.name = name
        self.path = prefix + name
        self._folder = folder
        self._kind = kind
        self._inode = inode
        self._stats: dict[bool, os.stat_result] = {}

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        follow = follow_symlinks and self.is_symlink()
        if follow not in self._stats:
            self._stats[follow] = natively(self.path, stat_call, self._folder + b"/" + encode(self.name), follow_symlinks=follow)
        return self._stats[follow]

    def _is(self, kind: int, follow: bool) -> bool:
        if self._kind != kinds.S_IFLNK or not follow:
            return self._kind == kind
        try:
            return kinds.S_IFMT(self.stat().st_mode) == kind
        except FileNotFoundError:
            return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is(kinds.S_IFDIR, follow_symlinks)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is(kinds.S_IFREG, follow_symlinks)

    def is_symlink(self) -> bool:
        return self._kind == kinds.S_IFLNK

    def is_junction(self) -> bool:
        return False

    def inode(self) -> int:
        return int(self._inode)

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"


class ScandirIterator:
    def __init__(self, found: list[DirEntry]) -> None:
        self._rest = iter(found)

    def __iter__(self) -> ScandirIterator:
        return self

    def __next__(self) -> DirEntry:
        return next(self._rest)

    def close(self) -> None:
        self._rest = iter(())

    def __enter__(self) -> ScandirIterator:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


@system_call
def scandir(path: Any = None) -> ScandirIterator:
    path = given(path)
    full = absolute(path)
    prefix = "" if isinstance(path, int) else join(path, path[:0])
    fields = iter(entries(path))
    return ScandirIterator([DirEntry(prefix, full, name, int(kind), inode) for name, kind, inode in zip(fields, fields, fields)])


stat_call = os.stat
os.DirEntry = posix.DirEntry = DirEntry  # type: ignore[assignment, misc]
_realpath = posixpath.realpath


def realpath(filename: Any, *, strict: Any = False) -> Any:
    """One decision on the result, where the original would ask about every folder above it."""
    filename = fspath(filename)
    full = absolute(filename or ".")
    if is_native(full):
        return decode(native_realpath(full, strict is True), filename)
    try:
        return decode(ask(filename, b"realpath", full, int(strict is True))[0], filename)
    except OSError:
        if strict:
            raise
        return abspath(filename)


def native_realpath(full: bytes, strict: bool) -> bytes:
    if strict:
        native.stat(full)
    for _ in range(40):
        try:
            full = join(dirname(full), native.readlink(full))
        except OSError:
            break
    return normpath(full)


realpath.__module__, realpath.__doc__ = _realpath.__module__, _realpath.__doc__
posixpath.realpath = realpath


@system_call
def listxattr(path: Any = None, *, follow_symlinks: bool = True) -> list[str]:
    raise failure(errno.ENOTSUP, given(path))


@system_call
def getxattr(path: Any, *args: Any, follow_symlinks: bool = True) -> bytes:
    raise failure(errno.ENOTSUP, path)
