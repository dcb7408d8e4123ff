"""Runs the command's program as the interpreter's own main would."""

from __future__ import annotations

import _frozen_importlib_external as importing
import _io
import _signal
import atexit
import builtins
import gc
import os
import sys
import time

from .channel import Run, send
from .options import Command, Installation, restart
from .patching import foreign, native
from .paths import absolute, decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

STANDARD = getattr(sys, "stdlib_module_names", ())
_find_spec = importing.FileFinder.find_spec


def skip_compiled_copy(path: str) -> NoReturn:
    """Spares two decisions: without the source's time, the loader does not look for a copy."""
    raise OSError


def find_spec(self: Any, name: str, target: Any = None) -> Any:
    """A script's folder is searched for every standard module. One listing answers for all of them."""
    listed = vars(self).get("_stems")
    if name in STANDARD and listed is not None and name not in listed and self._path_mtime != -1:
        return None
    spec: Any = _find_spec(self, name, target)
    plain = spec is not None and type(spec.loader) is importing.SourceFileLoader and not spec.submodule_search_locations
    if plain and "__pycache__" not in self._path_cache and sys.dont_write_bytecode and sys.pycache_prefix is None:
        spec.loader.path_stats = skip_compiled_copy
    if vars(self).get("_stems_of") is not self._path_cache:
        self._stems, self._stems_of = {entry.partition(".")[0] for entry in self._path_cache}, self._path_cache
    return spec


importing.FileFinder.find_spec = find_spec  # type: ignore[assignment, method-assign]


def run(argv: list[bytes], user_site: bytes, configured: bool) -> NoReturn:
    Installation.user_site = user_site
    sys.orig_argv = [decode(word) for word in argv]
    command = Command(sys.orig_argv)
    if not configured:
        if command.needs_new_interpreter():
            restart(argv)
        configure(command)
    else:
        extend_path()
    if user_site and not sys.flags.no_user_site and not sys.flags.no_site:
        shared = (i for i, folder in enumerate(sys.path) if i >= len(python_path()) and folder.endswith("-packages"))
        sys.path.insert(next(shared, len(sys.path)), decode(user_site))
    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main).update({"__annotations__": {}} if sys.version_info < (3, 14) else {}, __builtins__=builtins, __loader__=sys.__loader__)
    del main
    loaded = len(sys.modules)
    status = outcome(command)
    if len(sys.modules) != loaded or configured:
        sys.exit(status)
    finish(status)


def configure(command: Command) -> None:
    """Does what the interpreter does at its start with the streams and the environment."""
    buffered = "-u" not in command.options and not os.environ.get("PYTHONUNBUFFERED")
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        try:
            binary = open(fd, "wb" if fd else "rb", -1 if buffered or not fd else 0, closefd=False)
        except OSError:
            stream = None
        else:
            getattr(binary, "raw", binary).name = f"<{name}>"  # type: ignore[misc]
            errors = "backslashreplace" if fd == 2 else "strict" if os.environ.get("PYTHONIOENCODING") else "surrogateescape"
            stream = _io.TextIOWrapper(binary, "utf-8", errors, "\n", buffered and (fd == 2 or binary.isatty()), not buffered)
            stream.mode = "w" if fd else "r"  # type: ignore[misc]
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    if "TZ" in os.environ:
        time.tzset()
    sys.path[:0] = python_path()
    site: Any = sys.modules["site"]
    site.USER_BASE = site.USER_SITE = None
    site.getusersitepackages()


def python_path() -> list[str]:
    listed = "" if sys.flags.ignore_environment else os.environ.get("PYTHONPATH")
    return [os.path.abspath(folder) for folder in listed.split(":")] if listed else []


def extend_path() -> None:
    """A new interpreter has read PYTHONPATH, but against the sandbox's own working folder."""
    if python_path():
        misread = {os.path.normpath(os.path.join(native.getcwd(), f)) for f in os.environ["PYTHONPATH"].split(":")}
        sys.path[:] = python_path() + [folder for folder in sys.path if folder not in misread]


def outcome(command: Command) -> int:
    status = 0
    try:
        execute(command)
    except SystemExit as request:
        status = exit_status(request.code)
    except BaseException as error:
        failure = error
        status = -_signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
    if "failure" in locals():
        report(failure)
    if "-i" in command.options:
        interact(command)
        return 0
    if status < 0:  # A shell stops its script only if the child died of the signal.
        shut_down()
        _signal.signal(-status, _signal.SIG_DFL)
        native.kill(native.getpid(), -status)
    return status


def exit_status(code: Any) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) & 0xFF
    print(code, file=sys.stderr)
    return 1


def report(error: BaseException) -> None:
    trace = error.__traceback__ = foreign(error.__traceback__)
    sys.last_type, sys.last_value, sys.last_traceback = type(error), error, trace
    if isinstance(error, SyntaxError) and error.text is None and error.filename and error.lineno:  # C could not open the file
        import linecache

        error.text = linecache.getline(error.filename, error.lineno) or None
    flush()
    sys.excepthook(type(error), error, trace)


def search_first(folder: str) -> None:
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, folder)


def execute(command: Command) -> None:
    scope = vars(sys.modules["__main__"])
    sys.argv = [command.text if command.kind == "script" else command.kind, *command.arguments]
    if command.kind == "-m":
        search_first(os.getcwd())
        return run_module(command.text, True)
    if command.kind == "script":
        name = decode(absolute(command.text or "."))
        source = read_script(name)
        if source is None:
            sys.path.insert(0, name)
            return run_module("__main__", False)
        search_first(os.path.dirname(os.path.realpath(name)))
        scope.update(__file__=name, __cached__=None, __loader__=importing.SourceFileLoader("__main__", name))
        if "-x" in command.options:
            source = b"\n" + source.partition(b"\n")[2]
    elif command.kind == "-c":
        search_first("")
        name, source = "<string>", command.text  # type: ignore[assignment]
    else:
        search_first("")
        if "-i" in command.options:
            return None
        if native.isatty(0):
            return interact(command)
        name, source = "<stdin>", sys.stdin.buffer.read() if sys.stdin else b""
        scope.update(__file__=name, __cached__=None)
    if isinstance(source, bytes) and source.startswith(importing.MAGIC_NUMBER):
        return exec(importing.marshal.loads(source[16:]), scope)  # type: ignore[attr-defined]
    code = compile(source, name, "exec", dont_inherit=True)  # type: ignore[arg-type]
    lines = sys.modules.get("linecache")
    if command.kind == "-c" and hasattr(lines, "_register_code"):  # From 3.13, tracebacks quote the command.
        lines._register_code(code if hasattr(lines, "_interactive_cache") else name, source + "\n", name)  # type: ignore[operator, union-attr]
    return exec(code, scope)


def read_script(name: str) -> bytes | None:
    """Gives None for a folder or an archive, which holds a __main__.py."""
    try:
        with open(name, "rb") as script:
            source = script.read()
    except IsADirectoryError:
        return None
    except OSError as error:
        print(f"{sys.orig_argv[0]}: can't open file {name!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
        sys.exit(2)
    return None if b"PK\5\6" in source[-65557:] and b"\0" in source else source


def run_module(name: str, alter_argv: bool) -> None:
    import runpy

    runpy._run_module_as_main(name, alter_argv)  # type: ignore[attr-defined]


def interact(command: Command) -> None:
    import code

    quiet = "-q" in command.options or command.kind not in ("", "-")
    code.interact("" if quiet else f"Python {sys.version} on {sys.platform}", local=vars(sys.modules["__main__"]), exitmsg="")


def flush() -> bool:
    flushed = True
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            if stream is not None and not stream.closed:
                stream.flush()
        except Exception:
            flushed = False
    return flushed


def shut_down() -> bool:
    """The parts of the interpreter's exit that a program can see, without the freeing of all its memory."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    sys.modules["__main__"] = sys.last_value = sys.last_traceback = None  # type: ignore[assignment]
    for collect in (False, True):
        if collect:
            gc.collect()
        for item in gc.get_objects():
            if isinstance(item, (_io.TextIOWrapper, _io.BufferedWriter, _io.BufferedRandom)):
                try:
                    item.flush()
                except (OSError, ValueError):  # closed, or as lost as the interpreter would leave it
                    continue
        item = None
    return flush()


def finish(status: int) -> NoReturn:
    """Tells pyd the status at once: the kernel takes longer to end the process than the program took."""
    if not shut_down():
        sys.exit(status)  # The interpreter words the failure.
    try:
        native.closerange(0, Run.lobby.fileno())
        send(Run.lobby, [b"exit", b"%d" % status, b"%d" % native.getpid()])
    finally:
        os._exit(status)
