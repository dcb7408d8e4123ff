"""The interpreter's -c argument. It reads the shim's modules from the descriptor that argv names."""


def boot() -> None:
    import posix
    import sys

    def read(size: int) -> bytes:
        data = b""
        while len(data) < size:
            data += posix.read(int(sys.argv[1]), size - len(data)) or sys.exit("pyd has gone")
        return data

    fields = read(int.from_bytes(read(4), "big")).split(b"\0")[:-1]
    sources = {f"_boxwood.{name.decode()}": source for name, source in zip(fields[0::2], fields[1::2])}

    class Finder:
        @staticmethod
        def find_spec(name: str, *_: object) -> object:
            return type(sys.__spec__)(name, Finder) if name in sources else None  # type: ignore[arg-type]

        @staticmethod
        def create_module(spec: object) -> None:
            return None

        @staticmethod
        def exec_module(module: type) -> None:
            exec(compile(sources[module.__name__], f"<boxwood {module.__name__[9:]}>", "exec"), vars(module))  # type: ignore[arg-type]

    if sys.path[:1] == [""]:
        del sys.path[0]
    before = set(sys.modules)
    package = sys.modules["_boxwood"] = type(sys)("_boxwood")
    package.__path__, package.boot_source = [], sources["_boxwood.boot"]  # type: ignore[attr-defined]
    sys.meta_path.insert(0, Finder)  # type: ignore[arg-type]
    start = __import__("_boxwood.zygote").zygote.start
    sys.meta_path.remove(Finder)  # type: ignore[arg-type]
    for name in set(sys.modules) - before:
        if name.startswith("_boxwood") or name == "__future__":
            del sys.modules[name]
    start(sys.argv[1:])


boot()
