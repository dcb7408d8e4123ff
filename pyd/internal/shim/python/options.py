"""The interpreter's command line."""

from __future__ import annotations

import os
import sys

from .channel import Run, send
from .patching import native
from .paths import State

# What a forked interpreter can still honour. Any other option or variable needs a new one.
LATE_OPTIONS = {"-u", "-B", "-q"}
LATE_VARIABLES = {"PYTHONPATH", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "PYTHONSTARTUP", "PYTHONBREAKPOINT"}
# Makefiles and container images set these, and the interpreter does not read them.
FOREIGN_VARIABLES = {"PYTHON", "PYTHON3", "PYTHON_BIN", "PYTHON_VERSION", "PYTHON_SHA256", "PYTHON_PIP_VERSION"}
AS_IT_IS = {("PYTHONUTF8", "1"), ("PYTHONIOENCODING", "utf-8"), ("PYTHONIOENCODING", "utf8")}
BOOT: bytes = sys.modules[__package__].boot_source


class Command:
    """Options; then `-c`, `-m`, `-`, a script or nothing, with its text; then the program's arguments."""

    def __init__(self, argv: list[str]) -> None:
        self.options: list[str] = []
        self.kind = self.text = ""
        # An option that prints something and exits, or a mistake, is left to the interpreter.
        self.runs = True
        rest = argv[1:]
        while rest and not self.kind:
            word = rest.pop(0)
            if word == "--" and rest:
                self.kind, self.text = "script", rest.pop(0)
            elif word == "-":
                self.kind = word
            elif not word.startswith("-"):
                self.kind, self.text = "script", word
            elif word == "--check-hash-based-pycs" and rest:
                self.options += [word, rest.pop(0)]
            elif word != "--":
                self._letters(word[1:], rest)
        self.arguments = rest

    def _letters(self, letters: str, rest: list[str]) -> None:
        for position, letter in enumerate(letters):
            if letter in "bBdEiIOPqRsSuvx":
                self.options.append("-" + letter)
                continue
            attached = letters[position + 1 :]
            if letter not in "cmWX" or not (attached or rest):
                self.runs = False
            elif letter in "cm":
                self.kind, self.text = "-" + letter, attached or rest.pop(0)
            else:
                self.options += ["-" + letter, attached or rest.pop(0)]
            return

    def needs_new_interpreter(self) -> bool:
        variables = {name for name in os.environ if name.startswith("PYTHON") and (name, os.environ[name].lower()) not in AS_IT_IS}
        return not (self.runs and LATE_OPTIONS.issuperset(self.options) and LATE_VARIABLES.issuperset(variables - FOREIGN_VARIABLES))


class Installation:
    user_site = b""


def restart(argv: list[bytes]) -> None:
    """Replaces this process by a new interpreter in the same sandbox, with the shim and the command's options."""
    command = Command([os.fsdecode(word) for word in argv])
    if not command.runs:
        native.execv(sys.executable, argv)
    source = Run.open_channel()
    send(source, [b"shim"])
    for connection in (source, Run.lobby):
        native.set_inheritable(connection.fileno(), True)
    state = [b"%d" % Run.lobby.fileno(), b"%d" % State.umask, State.cwd, State.private, Installation.user_site]
    state += [b"%d" % len(State.library), *State.library]
    options = [option for option in command.options if option != "-i"]
    native.execv(sys.executable, [sys.executable, *options, "-c", BOOT, b"%d" % source.fileno(), "resume", *state, *argv])
