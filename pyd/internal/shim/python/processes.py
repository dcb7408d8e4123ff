"""Other programs run in the box's shell. A forked child stands in for each: it holds the process id,
relays signals and ends as the program does, so waiting and killing need no help."""

from __future__ import annotations

import _signal
import errno
import fcntl
import gc
import os
import sys
from posixpath import basename
from select import select

from .channel import FIRST_PRIVATE, Run, receive, send
from .options import restart
from .patching import Builtin, native, on_import, system_call
from .paths import State, absolute, ask, encode, failure, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, NoReturn

RELAYED = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGWINCH")
# What C would pass on. It differs from os.environ after a call of putenv.
exported = dict(os.environb)


def arrange(sources: Mapping[int, int], close_sources: bool = False) -> None:
    """Gives descriptors the numbers that are their keys, whatever the overlap."""
    moved = {number: fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, FIRST_PRIVATE) for number, fd in sources.items()}
    if close_sources:
        for fd in {0, 1, 2, *sources.values()}:
            native.close(fd)
    for number, fd in moved.items():
        native.dup2(fd, number)
        native.close(fd)


def close_except(kept: Iterable[int]) -> None:
    first = 0
    for fd in sorted(kept):
        if first < fd:
            native.closerange(first, fd)
        first = fd + 1
    native.closerange(first, native.sysconf("SC_OPEN_MAX"))


def is_open(fd: int) -> bool:
    try:
        native.get_inheritable(fd)
    except OSError:
        return False
    return True


def environment(variables: Mapping[Any, Any] | None) -> list[bytes]:
    return [encode(name) + b"=" + encode(value) for name, value in (exported if variables is None else variables).items()]


@system_call
def putenv(name: Any, value: Any, /) -> None:
    native.putenv(name, value)
    exported[encode(name)] = encode(value)


@system_call
def unsetenv(name: Any, /) -> None:
    native.unsetenv(name)
    exported.pop(encode(name), None)


def become(program: Any, argv: Sequence[Any], variables: Sequence[bytes], passed: Sequence[int] = ()) -> NoReturn:
    """Is exec: it returns only by raising the reason why the program did not start."""
    name = b"python3" if encode(program) == encode(sys.executable) else encode(program)
    words = [name, *map(encode, argv[1:])]
    fds = [fd for fd in (0, 1, 2, *passed) if is_open(fd)]
    channel = Run.open_channel()
    numbers = b" ".join([b"%d" % fd for fd in fds])
    send(channel, [b"run", State.cwd, b"%d" % State.umask, numbers, *map(last_name, fds), b"%d" % len(words), *words, *variables], fds)
    reply = receive(channel)[0] or [b"%d" % errno.EIO, b""]
    if reply[0] != b"0":
        channel.close()
        raise failure(int(reply[0]), program, text=reply[1].decode("utf-8", "replace"))
    try:
        gc.disable()
        _signal.set_wakeup_fd(-1)
        for relayed in RELAYED:
            _signal.signal(getattr(_signal, relayed), lambda number, _: send(channel, [b"signal", b"%d" % number]))
        close_except([channel.fileno()])
        await_reply(channel.fileno())
        status = int(receive(channel)[0][0])
        if status < 0:
            if status != -_signal.SIGKILL:
                _signal.signal(-status, _signal.SIG_DFL)
            native.kill(native.getpid(), -status)
        os._exit(status if status >= 0 else 128 - status)
    finally:
        os._exit(125)


def await_reply(channel: int) -> None:
    """Runs the handler also of a signal that comes just before the wait begins."""
    # select takes no high number, and a thread that outlives an exec may still write to a low one.
    wake, waker = native.pipe()
    wake, waker, channel = (fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, FIRST_PRIVATE) for fd in (wake, waker, channel))
    native.set_blocking(waker, False)
    _signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    while channel not in select([wake, channel], [], [])[0]:
        native.read(wake, 4096)


def fork(child: Callable[[], Any], errors: int) -> int:
    """Runs child in a new process. Its failure goes to a pipe, in the form that subprocess reads."""
    pid = native.fork()
    if pid == 0:
        try:
            gc.disable()
            child()
        except OSError as error:
            native.write(errors, b"OSError:%x:" % (error.errno or 0))
        except BaseException:
            native.write(errors, b"SubprocessError:0:Exception occurred in preexec_fn.")
        finally:
            os._exit(255)
    return pid


@on_import("_posixsubprocess")
def route_subprocess(module: Any) -> None:
    def fork_exec(argv: Any, candidates: Any, _: bool, kept: Any, cwd: Any, variables: Any, *rest: Any) -> int:
        stdin, _, _, stdout, _, stderr, _, errors, _, new_session, *rest = rest  # type: ignore[assignment]
        group = rest.pop(0) if sys.version_info >= (3, 11) else -1  # type: ignore[attr-defined]
        gid, groups, uid, umask, prepare = rest[:5]
        if (gid, groups, uid) != (None, None, None):
            raise failure(errno.EPERM)
        folder = State.cwd if cwd is None else ask(cwd, b"chdir", absolute(cwd))[0]
        program = candidates[0] if candidates else b""
        if len(candidates) > 1 or basename(program) == encode(argv[0]):  # a search of PATH, which is the shell's
            program = basename(program)
        passed = [fd for fd in kept if fd != errors and fd > 2]
        is_worker = sys._getframe(2).f_globals.get("__name__") == "multiprocessing.util"

        def child() -> None:
            arrange(saved)
            arrange({number: fd for number, fd in enumerate((stdin, stdout, stderr)) if fd != -1})
            State.cwd = folder
            if umask >= 0:
                os.umask(umask)
            if new_session:
                native.setsid()
            if group >= 0:
                native.setpgid(0, group)
            if prepare is not None:
                prepare()
            if is_worker:
                # A worker is a part of this program, as a forked one is, and shares its semaphores.
                close_except([0, 1, 2, *passed, Run.lobby.fileno()])
                restart([encode(word) for word in argv])
            become(program, argv, environment(None) if variables is None else variables, passed)

        # Unlike the original, fork runs the program's own at-fork handlers, which may close these.
        saved = {fd: fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, FIRST_PRIVATE) for fd in passed}
        try:
            return fork(child, errors)
        finally:
            for fd in saved.values():
                native.close(fd)

    module.fork_exec = Builtin(fork_exec, module.fork_exec)


def spawn(program: Any, argv: Sequence[Any], variables: Any, prepare: Callable[[], list[int]] = list) -> int:
    near, far = native.pipe()
    errors = fcntl.fcntl(far, fcntl.F_DUPFD_CLOEXEC, FIRST_PRIVATE)
    native.close(far)
    try:
        try:
            pid = fork(lambda: become(program, argv, environment(variables), prepare()), errors)
        finally:
            native.close(errors)
        failed = native.read(near, 256)
    finally:
        native.close(near)
    if failed:
        native.waitpid(pid, 0)
        raise failure(int(failed.split(b":")[1], 16) or errno.EINVAL, program)
    return pid


@system_call
def posix_spawnp(
    path: Any, argv: Sequence[Any], env: Any, /, *, file_actions: Any = None, setsid: bool = False, setpgroup: int | None = None, **_: Any
) -> int:
    def prepare() -> list[int]:
        for action, fd, *rest in file_actions or ():
            if action == os.POSIX_SPAWN_OPEN:
                arrange({fd: os.open(*rest)})
            elif action == os.POSIX_SPAWN_DUP2:
                arrange({rest[0]: fd})
            elif action == os.POSIX_SPAWN_CLOSE and is_open(fd):
                native.close(fd)
        if setsid:
            native.setsid()
        if setpgroup is not None:
            native.setpgid(0, setpgroup)
        return inheritable()

    return spawn(path, argv, env, prepare)


def inheritable() -> list[int]:
    return [fd for fd in range(3, 10) if is_open(fd) and native.get_inheritable(fd)]


def as_path(program: Any) -> Any:
    return program if b"/" in encode(program) else b"./" + encode(program)


@system_call
def posix_spawn(path: Any, argv: Sequence[Any], env: Any, /, **options: Any) -> int:
    return posix_spawnp(as_path(path), argv, env, **options)


@system_call
def system(command: Any) -> int:
    return native.waitpid(spawn("sh", ["sh", "-c", command], None), 0)[1]


@system_call
def execve(path: Any, argv: Sequence[Any], env: Any) -> NoReturn:
    become(as_path(path), argv, environment(env), inheritable())


@system_call
def execv(path: Any, argv: Sequence[Any], /) -> NoReturn:  # type: ignore[misc]
    execve(path, argv, None)


def _execvpe(file: Any, args: Sequence[Any], env: Any = None) -> NoReturn:
    become(file, args, environment(env), inheritable())


os._execvpe = Builtin(_execvpe, os._execvpe)  # type: ignore[attr-defined]
