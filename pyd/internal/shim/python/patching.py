"""Puts the shim's functions in the place of the interpreter's own."""

from __future__ import annotations

import os
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# The functions as they were. They reach only what the sandbox holds.
native = type(sys)("native")
native.__dict__.update(posix.__dict__)

# What the shim has put in the place of each function or class, by the original's id.
replacements: dict[int, Any] = {}


class Builtin:
    """Behaves as a function written in C: it does not bind as a method, and adds no traceback entries."""

    def __init__(self, function: Callable[..., Any], original: Any) -> None:
        self._function = function
        self.__wrapped__ = original
        self.__name__ = self.__qualname__ = original.__name__
        self.__module__ = original.__module__
        self.__doc__ = original.__doc__
        function.__qualname__ = original.__name__
        replacements[id(original)] = self

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._function(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = foreign(error.__traceback__)
            raise

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__name__


def foreign(trace: Any) -> Any:
    """Drops the shim's frames from a traceback."""
    kept = []
    while trace is not None:
        if not trace.tb_frame.f_code.co_filename.startswith("<boxwood "):
            kept.append(trace)
        trace = trace.tb_next
    for entry in reversed(kept):
        entry.tb_next, trace = trace, entry
    return trace


def system_call(function: Callable[..., Any]) -> Callable[..., Any]:
    """Replaces the function of the same name, less a trailing underscore, in os and posix."""
    name = function.__name__.rstrip("_")
    original = getattr(posix, name, None)
    if original is not None:
        replacement = Builtin(function, original)
        setattr(posix, name, replacement)
        setattr(os, name, replacement)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in supported:
                supported.add(replacement)
    return function


def adapt_loaded_modules() -> None:
    """Modules that a .pth file or sitecustomize loaded before the shim have missed their adapters, and have kept
    originals under names of their own."""

    def rebind(holder: Any, module: str) -> None:
        for name, value in list(vars(holder).items()):
            if id(value) in replacements:
                setattr(holder, name, replacements[id(value)])
            elif type(value) is type(rebind):
                if value.__defaults__:
                    value.__defaults__ = tuple(replacements.get(id(default), default) for default in value.__defaults__)
                if value.__kwdefaults__:
                    value.__kwdefaults__ = {key: replacements.get(id(default), default) for key, default in value.__kwdefaults__.items()}
            elif issubclass(type(value), type) and not isinstance(holder, type) and vars(value).get("__module__") == module:
                rebind(value, module)

    for name in Watcher.missed:
        Watcher.adapters[name](sys.modules[name])
    for name, loaded in list(sys.modules.items()):
        if type(loaded) is type(sys) and "__file__" in vars(loaded):
            rebind(loaded, name)


class Watcher:
    """A finder that adapts a module just after it is first imported."""

    adapters: dict[str, Callable[[ModuleType], None]] = {}
    missed: list[str] = []

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        adapt = cls.adapters.get(name)
        if adapt is None:
            return None
        for finder in sys.meta_path:
            spec = None if finder is cls else finder.find_spec(name, path, target)
            if spec is not None:
                spec.loader = AdaptingLoader(spec.loader, adapt)  # type: ignore[assignment]
                return spec
        return None


class AdaptingLoader:
    def __init__(self, loader: Any, adapt: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._adapt = adapt

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._adapt(module)


def on_import(name: str) -> Callable[[Callable[[Any], None]], Callable[[Any], None]]:
    def register(adapt: Callable[[Any], None]) -> Callable[[Any], None]:
        if name in sys.modules:
            Watcher.missed.append(name)
        Watcher.adapters[name] = adapt
        return adapt

    return register


sys.meta_path.insert(0, Watcher)
