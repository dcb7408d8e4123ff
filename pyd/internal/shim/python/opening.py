"""open, in each of its spellings. pyd passes a real descriptor, so reads and writes run at native speed."""

from __future__ import annotations

import _imp
import _io
import builtins
import errno
import io
import os
import stat as kinds
import sys
from os import fspath

from .channel import Run
from .examine import stat
from .patching import Builtin, foreign, native, replacements, system_call
from .paths import State, absolute, directory_of, encode, exchange, failure, is_native, is_private, natively, own_descriptor, remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
NAME_ONLY = os.O_DIRECTORY | getattr(os, "O_PATH", 0)
TEMPORARY = getattr(os, "O_TMPFILE", 0)

_open = _io.open
_FileIO = _io.FileIO
_create_dynamic = _imp.create_dynamic


def open_file(path: Any, flags: int, mode: int = 0o666, dir_fd: int | None = None) -> int:
    full = absolute(path, dir_fd)
    if is_private(full) or not flags & WRITING and is_native(full):
        return natively(path, native.open, full, flags, mode)
    fd = own_descriptor(full)
    if fd is not None:
        return natively(path, native.dup, fd)
    fds = exchange((path,), b"open", full, flags, mode & ~State.umask)[1]
    if not fds:
        raise failure(errno.EMFILE, path)
    remember(fds[0], full)
    return fds[0]


def open_unnamed(folder: Any, dir_fd: int | None) -> int:
    full = absolute(folder, dir_fd)
    if is_private(full):
        raise failure(errno.ENOTSUP, folder)
    fds = exchange((folder,), b"unnamed", full)[1]
    if not fds:
        raise failure(errno.EMFILE, folder)
    return fds[0]


def open_directory(path: Any, flags: int, dir_fd: int | None) -> int:
    if not kinds.S_ISDIR(stat(path, dir_fd=dir_fd, follow_symlinks=not flags & os.O_NOFOLLOW).st_mode):
        raise failure(errno.ENOTDIR, path)
    fd, other = native.pipe()
    native.close(other)
    status = native.fstat(fd)
    State.directories[status.st_dev, status.st_ino] = absolute(path, dir_fd)
    return fd


@system_call
def open_(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    path = fspath(path)
    if TEMPORARY and flags & TEMPORARY == TEMPORARY:
        return open_unnamed(path, dir_fd)
    if not flags & NAME_ONLY:
        try:
            fd = open_file(path, flags, mode, dir_fd)
        except IsADirectoryError:
            if flags & WRITING:
                raise
        else:
            if not kinds.S_ISDIR(native.fstat(fd).st_mode):
                return fd
            native.close(fd)
    return open_directory(path, flags, dir_fd)


@system_call
def close(fd: int) -> None:
    if State.directories:
        status = native.fstat(fd)
        State.directories.pop((status.st_dev, status.st_ino), None)
    native.close(fd)


@system_call
def closerange(first: int, end: int, /) -> None:
    """Spares the line to pyd."""
    Run.forget()
    lobby = Run.lobby.fileno()
    native.closerange(first, min(end, lobby))
    native.closerange(max(first, lobby + 1), end)


@system_call
def fsync(fd: Any) -> None:
    if not isinstance(fd, int) or directory_of(fd) is None:
        native.fsync(fd)


def open(  # noqa: A001
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    return _open(file, mode, buffering, encoding, errors, newline, closefd, opener or open_file)


def open_code(path: str) -> Any:
    return open(path, "rb")


class LikeFileIO(type):
    """open makes objects of the original class, which must still count as FileIO."""

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, _FileIO) if cls is FileIO else super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return issubclass(subclass, _FileIO) if cls is FileIO else super().__subclasscheck__(subclass)


class FileIO(_FileIO, metaclass=LikeFileIO):  # type: ignore[metaclass]
    __module__ = "_io"

    def __init__(self, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None) -> None:
        try:
            super().__init__(file, mode, closefd, opener or open_file)
        except OSError as error:
            error.__traceback__ = foreign(error.__traceback__)
            raise


def create_dynamic(spec: Any, *args: Any) -> Any:
    if spec.origin and not is_native(encode(spec.origin)):
        raise ImportError(
            f"{spec.origin}: the box's Python loads compiled extensions only from its own installation; "
            "declare this environment's python as a tool in box.toml",
            name=spec.name,
            path=spec.origin,
        )
    return _create_dynamic(spec, *args)


builtins.open = io.open = _io.open = Builtin(open, _open)
io.open_code = _io.open_code = Builtin(open_code, _io.open_code)
io.FileIO = _io.FileIO = replacements[id(_FileIO)] = FileIO  # type: ignore[misc]
_imp.create_dynamic = Builtin(create_dynamic, _create_dynamic)
# The box keeps no compiled copies in the project: each would be a write that the program did not ask for.
sys.dont_write_bytecode = True
