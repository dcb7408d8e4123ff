"""Standard modules whose C code opens paths itself, or that expect more of the system than the sandbox has."""

from __future__ import annotations

import _socket
import builtins
import errno
import os
import stat as kinds
import sys

from .examine import realpath
from .patching import Builtin, native, on_import
from .paths import State, absolute, ask, decode, failure, is_native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LANGUAGE_PACKS = b"/usr/share/locale-langpack/"


@on_import("shutil")
def adapt_shutil(shutil: Any) -> None:
    # The gate already withstands the races that descriptors guard against, with fewer decisions.
    shutil._use_fd_functions = False
    if hasattr(shutil, "_rmtree_impl"):
        shutil._rmtree_impl = shutil._rmtree_unsafe
    remove, search = shutil.rmtree, shutil.which

    def rmtree(path: Any, *args: Any, dir_fd: int | None = None, **kwargs: Any) -> None:
        remove(path if dir_fd is None else decode(absolute(path, dir_fd)), *args, **kwargs)

    def which(cmd: Any, mode: int = os.F_OK | os.X_OK, path: Any = None) -> Any:
        """The shell runs programs, so it knows which there are."""
        cmd = os.fspath(cmd)
        if path is not None or os.path.dirname(cmd):
            return search(cmd, mode, path)
        import subprocess

        found = subprocess.run(["which", "--", cmd], capture_output=True, check=False).stdout.rstrip(b"\n")
        return decode(found, cmd) or None

    shutil.rmtree, shutil.which = Builtin(rmtree, remove), Builtin(which, search)
    shutil.rmtree.avoids_symlink_attacks = True


@on_import("dbm")
def choose_portable_dbm(dbm: Any) -> None:
    """The kinds written in C open paths themselves."""
    dbm._names[:] = [name for name in dbm._names if name not in ("dbm.gnu", "dbm.ndbm")]
    dbm.ndbm = None


@on_import("gettext")
def skip_absent_translations(gettext: Any) -> None:
    """Looking in a folder that the sandbox lacks, the installation's or Ubuntu's, would be a refusal in the records."""
    folders = (os.fsencode(gettext._default_localedir) + b"/", LANGUAGE_PACKS)
    State.library += tuple(folder for folder in folders if not native.access(folder, os.F_OK))


@on_import("traceback")
def hide_outer_frames(traceback: Any) -> None:
    """The frames that start the program are not a part of its stack."""
    original = traceback.extract_stack

    def extract_stack(f: Any = None, limit: int | None = None) -> Any:
        stack = original(f or sys._getframe(1), limit)
        starts = [i for i, frame in enumerate(stack) if frame.filename == "<boxwood program>"]
        del stack[: starts[-1] + 1 if starts else 0]
        return stack

    traceback.extract_stack = extract_stack


@on_import("inspect")
def end_stack_at_program(inspect: Any) -> None:
    original = inspect.getouterframes

    def getouterframes(frame: Any, context: int = 1) -> list[Any]:
        frames = original(frame, context)
        return frames[: next((i for i, entry in enumerate(frames) if entry.filename == "<boxwood program>"), None)]

    inspect.getouterframes = getouterframes


@on_import("bdb")
def step_over_shim(bdb: Any) -> None:
    """A debugger neither steps into a function written in C nor lists the interpreter's own start."""
    stop_here, get_stack = bdb.Bdb.stop_here, bdb.Bdb.get_stack

    def program_stack(self: Any, *args: Any) -> tuple[list[Any], int]:
        stack, at = get_stack(self, *args)
        first = max((i + 1 for i, (frame, _) in enumerate(stack[:at]) if frame.f_code.co_filename == "<boxwood program>"), default=0)
        return stack[first:], at - first

    bdb.Bdb.stop_here = lambda self, frame: not frame.f_code.co_filename.startswith("<boxwood ") and stop_here(self, frame)
    bdb.Bdb.get_stack = program_stack


@on_import("tempfile")
def trust_scratch(tempfile: Any) -> None:
    """The original tries each candidate by writing and deleting a file, which rules would count or refuse."""
    tempfile._get_default_tempdir = lambda *_: os.path.abspath(os.environ.get("TMPDIR") or "/tmp")


@on_import("mimetypes")
def skip_absent_tables(mimetypes: Any) -> None:
    """Each of the system's tables that the sandbox lacks would be a refusal in the records."""
    mimetypes.knownfiles[:] = [name for name in mimetypes.knownfiles if is_native(absolute(name))]


@on_import("socket")
def name_sockets(socket: Any) -> None:
    """The interpreter sees no folder in which to bind, so a path stands for a socket in its private one."""
    original = socket.socket.__base__

    def stand_in(path: Any) -> bytes:
        status = os.stat(path)
        return State.private + b"socket-%d-%d" % (status.st_dev, status.st_ino)

    def is_path(self: Any, address: Any) -> bool:
        return self.family == socket.AF_UNIX and isinstance(address, (str, bytes)) and os.fsencode(address)[:1] not in (b"", b"\0")

    def bind(self: Any, address: Any) -> None:
        if not is_path(self, address):
            return original.bind(self, address)
        try:
            os.mknod(address, kinds.S_IFSOCK | 0o777)
        except FileExistsError:
            raise failure(errno.EADDRINUSE) from None
        name = stand_in(address)
        if native.access(name, os.F_OK):
            native.unlink(name)
        original.bind(self, name)
        bound[decode(name)] = os.fsdecode(address)

    def connect(self: Any, address: Any) -> None:
        original.connect(self, stand_in(address) if is_path(self, address) else address)

    def connect_ex(self: Any, address: Any) -> int:
        try:
            address = stand_in(address) if is_path(self, address) else address
        except OSError as error:
            return error.errno or 0
        return original.connect_ex(self, address)

    def sendto(self: Any, *args: Any) -> int:
        return original.sendto(self, *args[:-1], stand_in(args[-1]) if is_path(self, args[-1]) else args[-1])

    def getsockname(self: Any) -> Any:
        name = original.getsockname(self)
        return bound.get(name, name)

    bound: dict[str, str] = {}
    for method in (bind, connect, connect_ex, sendto, getsockname):
        setattr(socket.socket, method.__name__, method)
    if not has_named_sockets():
        explain_missing_sockets(socket)


def has_named_sockets() -> bool:
    try:
        _socket.socket(_socket.AF_UNIX).close()
    except PermissionError:
        return False
    return True


def explain_missing_sockets(socket: Any) -> None:
    original = socket.socket.__init__

    def __init__(self: Any, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:  # noqa: A002
        if family == socket.AF_UNIX and fileno is None:
            raise PermissionError(errno.EPERM, "the box's Python needs Linux 6.12 for a Unix socket; use socketpair, or TCP on localhost")
        original(self, family, type, proto, fileno)

    socket.socket.__init__ = __init__


@on_import("multiprocessing.connection")
def connect_by_tcp(connection: Any) -> None:
    if not has_named_sockets():
        connection.default_family = "AF_INET"


@on_import("multiprocessing.reduction")
def avoid_fork_server(reduction: Any) -> None:
    if not has_named_sockets():
        reduction.HAVE_SEND_HANDLE = False


@on_import("ssl")
def load_certificates(ssl: Any) -> None:
    """OpenSSL reads by path, so it gets a copy in the private folder for the length of the call."""
    context = ssl.SSLContext
    verify, chain = context.load_verify_locations, context.load_cert_chain

    def with_copies(function: Any, self: Any, paths: list[Any], *rest: Any) -> None:
        copies: dict[Any, bytes] = {}
        try:
            for path in paths:
                if path is not None and path not in copies and not is_native(absolute(path)):
                    with open(path, "rb") as source, open(State.private + os.urandom(16).hex().encode(), "xb") as copy:
                        copies[path] = copy.name  # type: ignore[assignment]
                        copy.write(source.read())
            function(self, *[copies.get(path, path) for path in paths], *rest)
        finally:
            for name in copies.values():
                native.unlink(name)

    def load_verify_locations(self: Any, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
        with_copies(verify, self, [cafile], capath, cadata)

    def load_cert_chain(self: Any, certfile: Any, keyfile: Any = None, password: Any = None) -> None:
        with_copies(chain, self, [certfile, keyfile], password)

    context.load_verify_locations, context.load_cert_chain = load_verify_locations, load_cert_chain


@on_import("_sqlite3")
def route_sqlite(module: Any) -> None:
    """SQLite lets a program replace its system calls, so journals, locks and WAL are the real ones."""
    import ctypes
    from ctypes import c_char_p, c_int, c_size_t, c_ssize_t, c_void_p

    def read_into(buffer: int, size: int, text: bytes) -> int:
        ctypes.memmove(buffer, text, min(len(text), size))
        return min(len(text), size)

    def getcwd(buffer: int, size: int) -> int:
        read_into(buffer, size, State.cwd + b"\0")
        return buffer

    def stat(path: bytes, buffer: int) -> int:
        raw = bytes.fromhex(ask(path, b"stat", absolute(path))[0].decode())
        read_into(buffer, len(raw), raw)
        return 0

    def access(path: bytes, mode: int) -> int:
        ask(path, b"access", absolute(path), mode)
        return 0

    def absent(*_: Any) -> int:
        raise failure(errno.ENOENT)

    def open_(path: bytes, flags: int, mode: int) -> int:
        return os.open(path, flags, mode)

    calls = {
        "open": (open_, c_int, c_char_p, c_int, c_int),
        "stat": (stat, c_int, c_char_p, c_void_p),
        "access": (access, c_int, c_char_p, c_int),
        "unlink": (lambda path: os.unlink(path) or 0, c_int, c_char_p),  # type: ignore[func-returns-value]
        "getcwd": (getcwd, c_void_p, c_void_p, c_size_t),
        # These only look for links in each folder above the database, which connect has resolved.
        "lstat": (absent, c_int, c_char_p, c_void_p),
        "readlink": (absent, c_ssize_t, c_char_p, c_void_p, c_size_t),
    }

    def callback(function: Any, *signature: Any) -> Any:
        def guarded(*args: Any) -> int:
            try:
                return function(*args)
            except BaseException as error:  # ctypes would return an arbitrary value
                if isinstance(error, PermissionError) and function is open_:
                    denials.append(error)
                ctypes.set_errno(getattr(error, "errno", None) or errno.EINTR)
                return -1

        return ctypes.CFUNCTYPE(*signature, use_errno=True)(guarded)

    class FileSystem(ctypes.Structure):
        """sqlite3_vfs, up to xSetSystemCall."""

        _fields_ = [("sizes", c_int * 3), ("earlier", c_void_p * 16), ("set", ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p))]

    find = getattr(ctypes.CDLL(getattr(module, "__file__", None)), "sqlite3_vfs_find", None)
    if find is None:  # linked in and hidden: only databases in memory open
        return
    find.restype = ctypes.POINTER(FileSystem)
    system = find(None)
    for name, call in calls.items():
        function = callback(*call)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(function))  # SQLite keeps it for good
        system.contents.set(system, name.encode(), ctypes.cast(function, c_void_p))

    denials: list[PermissionError] = []
    original = module.connect

    def connect(database: Any, *args: Any, **kwargs: Any) -> Any:
        denials.clear()
        if os.fsencode(database) not in (b"", b":memory:") and not os.fsencode(database).startswith(b"file:"):
            database = realpath(database)
        try:
            return original(database, *args, **kwargs)
        except module.OperationalError:
            if denials:
                raise denials[0] from None
            raise

    module.connect = connect


def fetch(url: str, method: str = "GET", headers: dict[str, str] | None = None, body: str | bytes | None = None) -> dict[str, Any]:
    """Makes one request through the gateway, and gives its status, headers and body. A refusal is status 403."""
    import urllib.error
    import urllib.request

    if not url.lower().startswith(("http://", "https://")):
        raise ValueError(f"fetch: not an http or https URL: {url!r}")
    request = urllib.request.Request(url, body.encode() if isinstance(body, str) else body, headers or {}, method=method.upper())
    try:
        reply = urllib.request.urlopen(request)
    except urllib.error.HTTPError as error:
        reply = error
    except urllib.error.URLError as error:
        reply = getattr(error.reason, "refusal", None)
        if reply is None:
            raise
        return reply
    with reply:
        return describe_reply(reply)


def describe_reply(reply: Any) -> dict[str, Any]:
    headers = {name.lower(): value for name, value in reply.headers.items()}
    return {"status": reply.status, "headers": headers, "body": reply.read().decode("utf-8", "replace")}


@on_import("http.client")
def explain_refused_tunnels(client: Any) -> None:
    """The original drops the body of a refused CONNECT, which is where the rule's text is."""
    tunnel = client.HTTPConnection._tunnel

    def _tunnel(self: Any) -> None:
        refusals: list[dict[str, Any]] = []

        class Response(self.response_class):
            def _read_status(self) -> tuple[str, int, str]:
                status = super()._read_status()
                if status[1] == 200:
                    return status
                self._read_status = lambda: status  # type: ignore[method-assign]
                self.begin()
                refusals.append(describe_reply(self))
                error = OSError(f"Tunnel connection failed: {status[1]} {status[2].strip()}: {refusals[0]['body'].strip()}")
                error.refusal = refusals[0]  # type: ignore[attr-defined]
                raise error

        previous, self.response_class = self.response_class, Response
        try:
            tunnel(self)
        except OSError:
            self.close()
            raise
        finally:
            self.response_class = previous

    client.HTTPConnection._tunnel = _tunnel


builtins.fetch = fetch  # type: ignore[attr-defined]
