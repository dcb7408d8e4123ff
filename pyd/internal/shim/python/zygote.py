"""The first interpreter runs nothing. It forks children ahead of time, so that a command finds one waiting."""

from __future__ import annotations

import _signal
import gc
import os
import resource
import select
import sys

from . import change, examine, libraries, opening, processes  # noqa: F401 (importing them installs them)
from .channel import Run, pair, private, receive, send
from .patching import adapt_loaded_modules, native
from .paths import State, encode
from .program import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _socket import socket


def start(arguments: list[str]) -> None:
    fd, role, *rest = arguments
    if role == "resume":  # after an exec that gave the interpreter the command's own options
        native.close(int(fd))
        lobby, umask, State.cwd, State.private, user_site, count, *words = map(encode, rest)
        State.library = tuple(words[: int(count)])
        adapt_loaded_modules()
        Run.lobby = private(int(lobby))
        os.umask(int(umask))
        sys.path_importer_cache.clear()
        run(words[int(count) :], user_site, configured=True)

    memory, State.private, user_site, *folders = map(encode, rest)
    State.library = tuple({folder.rstrip(b"/") + b"/" for folder in [*folders, *map(encode, sys.path)] if folder.startswith(b"/")})
    adapt_loaded_modules()
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ.clear()
    gc.collect()
    gc.freeze()  # A collection in a child would copy every page.
    Run.lobby = serve(private(int(fd)))
    warm()
    run(adopt(), user_site, configured=False)


def serve(control: socket) -> socket:
    """Returns only in a child, with its line to pyd."""
    wake, waker = native.pipe()
    native.set_blocking(waker, False)
    _signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    children: set[int] = set()
    while True:
        ready = select.select([control, wake], [], [])[0]
        if wake in ready:
            native.read(wake, 4096)
            while children and (ended := native.waitpid(-1, os.WNOHANG))[0]:
                children.discard(ended[0])
                send(control, [b"ended", b"%d" % ended[0], b"%d" % os.waitstatus_to_exitcode(ended[1])])
        if control not in ready:
            continue
        request = receive(control)[0]
        if not request:
            for pid in children:
                signal_group(pid, _signal.SIGKILL)
            os._exit(0)
        if request[0] == b"signal":
            if int(request[1]) in children:
                signal_group(int(request[1]), int(request[2]))
            continue
        near, far = pair()
        pid = native.fork()
        if pid == 0:
            _signal.set_wakeup_fd(-1)
            _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
            control.close()
            for fd in (wake, waker, far):
                native.close(fd)
            native.setpgid(0, 0)
            return near
        children.add(pid)
        send(control, [b"forked", b"%d" % pid], [far])
        near.close()
        native.close(far)


def signal_group(pid: int, number: int) -> None:
    """Signals the group only with what a terminal sends to one, and to end it."""
    whole = number in (_signal.SIGINT, _signal.SIGQUIT, _signal.SIGHUP, _signal.SIGKILL)
    for target in (-pid, pid) if whole else (pid,):
        try:
            return native.kill(target, number)
        except OSError:  # The child has yet to lead a group, or the number is no signal.
            continue


def warm() -> None:
    """Takes, while nobody waits, the page faults that every command would."""
    exec(compile("def f(x): return [x, {'a': 1.5}]\nf(1)", "", "exec"), {})
    os.environb[b"WARM"] = b"1"
    del os.environb[b"WARM"]
    for mode in "rw":
        open(2, mode, closefd=False, encoding="utf-8").close()


def adopt() -> list[bytes]:
    """Waits for a command, and takes on its streams, folder and environment."""
    fields, fds = receive(Run.lobby)
    if not fields:
        os._exit(0)
    State.cwd, umask, numbers, count, *words = fields
    os.umask(int(umask))
    processes.arrange(dict(zip(map(int, numbers.split()), fds)), close_sources=True)
    for variable in words[int(count) :]:
        name, _, value = variable.partition(b"=")
        if name:
            os.environb[name] = value
    return words[: int(count)]
