"""The calls of os that change names and metadata."""

from __future__ import annotations

import errno
import stat as kinds
from os import fspath
from time import time_ns

from .examine import lstat
from .patching import native, system_call
from .paths import State, absolute, ask, encode, exchange, failure, follow_rename, is_private, natively

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def perform(operation: str, path: Any, dir_fd: int | None, *arguments: int) -> None:
    full = absolute(path, dir_fd)
    if is_private(full):
        natively(path, getattr(native, operation), full, *arguments)
    else:
        ask(path, operation.encode(), full, *arguments)


@system_call
def umask(mask: int, /) -> int:
    previous, State.umask = State.umask, mask & 0o777
    native.umask(mask)
    return previous


@system_call
def mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    perform("mkdir", path, dir_fd, mode & ~State.umask)


@system_call
def mkfifo(path: Any, mode: int = 0o666, *, dir_fd: int | None = None) -> None:
    mknod(path, kinds.S_IFIFO | mode, dir_fd=dir_fd)


@system_call
def mknod(path: Any, mode: int = 0o600, device: int = 0, *, dir_fd: int | None = None) -> None:
    perform("mknod", path, dir_fd, mode & ~State.umask)


@system_call
def unlink(path: Any, *, dir_fd: int | None = None) -> None:
    perform("unlink", fspath(path), dir_fd)


@system_call
def remove(path: Any, *, dir_fd: int | None = None) -> None:
    unlink(path, dir_fd=dir_fd)


@system_call
def rmdir(path: Any, *, dir_fd: int | None = None) -> None:
    perform("rmdir", fspath(path), dir_fd)


@system_call
def rename(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
    source, target = absolute(src, src_dir_fd), absolute(dst, dst_dir_fd)
    if is_private(source) and is_private(target):
        native.rename(source, target)
    else:
        exchange((src, dst), b"rename", source, target)
        follow_rename(source, target)


@system_call
def replace(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
    rename(src, dst, src_dir_fd=src_dir_fd, dst_dir_fd=dst_dir_fd)


@system_call
def link(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    exchange((src, dst), b"link", absolute(src, src_dir_fd), absolute(dst, dst_dir_fd))


@system_call
def symlink(src: Any, dst: Any, target_is_directory: bool = False, *, dir_fd: int | None = None) -> None:
    exchange((src, dst), b"symlink", encode(src), absolute(dst, dir_fd))


@system_call
def chmod(path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    if not follow_symlinks and kinds.S_ISLNK(lstat(path, dir_fd=dir_fd).st_mode):
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    perform("chmod", path, dir_fd, mode)


@system_call
def fchmod(fd: int, mode: int) -> None:
    chmod(fd, mode)


@system_call
def lchmod(path: Any, mode: int) -> None:
    chmod(path, mode, follow_symlinks=False)


@system_call
def chown(path: Any, uid: int, gid: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    ask(path, b"chown" if follow_symlinks else b"lchown", absolute(path, dir_fd), uid, gid)


@system_call
def fchown(fd: int, uid: int, gid: int) -> None:
    chown(fd, uid, gid)


@system_call
def lchown(path: Any, uid: int, gid: int) -> None:
    chown(path, uid, gid, follow_symlinks=False)


@system_call
def truncate(path: Any, length: int) -> None:
    if isinstance(path, int):
        native.ftruncate(path, length)
    else:
        perform("truncate", path, None, length)


@system_call
def utime(path: Any, times: Any = None, *, ns: Any = None, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    if times is not None and ns is not None:
        raise ValueError("utime: you may specify either 'times' or 'ns' but not both")
    if times is not None:
        if not isinstance(times, tuple) or len(times) != 2:
            raise TypeError("utime: 'times' must be either a tuple of two ints or None")
        ns = [int(t // 1) * 1_000_000_000 + int(t % 1 * 1e9) for t in times]
    accessed, modified = (time_ns(),) * 2 if ns is None else ns
    ask(path, b"utime" if follow_symlinks else b"lutime", absolute(path, dir_fd), accessed, modified)


def unsupported(name: str) -> None:
    def refuse(path: Any, *args: Any, **kwargs: Any) -> None:
        raise failure(errno.ENOTSUP, path)

    refuse.__name__ = name
    system_call(refuse)


for _name in ("setxattr", "removexattr", "chflags", "lchflags"):
    unsupported(_name)
