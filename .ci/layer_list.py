"""Reads layers.txt, whose head describes its syntax, and finds the place in it of each source."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

SUFFIXES = (".c", ".cc", ".h", ".hpp", ".S", ".inc")
CONTEXTS = ("signal-safe", "ordinary")
# What a layer may grant to all of its files, or to some.
GRANTS = ("ordinary", "system-calls", "processors", "backends", "replaces-libc")
SHARED_PART = "shared"


class ListError(Exception):
    """The list cannot be understood."""


def matches(file: str, pattern: str) -> bool:
    """A pattern that ends in a slash is a folder's own files, not those of its subfolders."""
    return PurePosixPath("/", file).match("/" + pattern + ("*" if pattern.endswith("/") else ""))


@dataclass
class Layer:
    rank: int
    line: int
    part: str
    context: str
    patterns: list[str]
    files: list[str] = field(default_factory=list)
    # Each entry's first member is a pattern for a file's name.
    grants: list[tuple[str, str]] = field(default_factory=list)
    imports: list[tuple[str, list[str]]] = field(default_factory=list)
    # The starts of paths.
    apart_from: list[str] = field(default_factory=list)
    named_by: list[str] = field(default_factory=list)

    def allows(self, file: str, grant: str) -> bool:
        return any(grant == given and PurePosixPath(file).match(name) for name, given in self.grants)

    def is_signal_safe(self, file: str) -> bool:
        return self.context == "signal-safe" and not self.allows(file, "ordinary")

    def may_import(self, file: str, symbol: str) -> bool:
        return any(symbol in symbols and PurePosixPath(file).match(name) for name, symbols in self.imports)

    def qualify(self, keyword: str, words: list[str]) -> None:
        if keyword in GRANTS:
            self.grants += [(name, keyword) for name in words or ["*"]]
        elif keyword == "imports" and len(words) > 1:
            self.imports.append((words[0], words[1:]))
        elif keyword == "apart-from" and words:
            self.apart_from += words
        elif keyword == "named-by" and words:
            self.named_by += words
        else:
            raise ListError(f"'{keyword}' is no property, or lacks its words")


class LayerList:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.layers: list[Layer] = []
        self.safe_imports: set[str] = set()
        self.include_folders: dict[str, list[str]] = {}
        self.part = SHARED_PART
        for number, line in enumerate(path.read_text().splitlines(), 1):
            try:
                self.read_line(number, line.partition("#")[0])
            except ListError as error:
                raise ListError(f"{path}:{number}: {error}; the head of that file has the syntax") from None

        tops = {pattern.split("/")[0] for layer in self.layers for pattern in layer.patterns}
        self.sources = sorted(str(file) for top in tops for file in Path(top).rglob("*") if file.suffix in SUFFIXES)
        self.layer_of = {file: layer for file in self.sources if (layer := self.find_layer(file))}
        for file, layer in self.layer_of.items():
            layer.files.append(file)

    def read_line(self, number: int, line: str) -> None:
        if not line.strip():
            return
        keyword, *words = line.split()
        if line[0].isspace() and self.layers:
            self.layers[-1].qualify(keyword, words)
        elif keyword in CONTEXTS and words:
            self.layers.append(Layer(len(self.layers), number, self.part, keyword, words))
        elif keyword == "part" and len(words) == 1:
            self.part = words[0]
        elif keyword == "safe-imports":
            self.safe_imports.update(words)
        elif keyword == "include-folders":
            self.include_folders[self.part] = words
        else:
            raise ListError(f"a line cannot start with '{keyword}', or it lacks its words")

    def find_layer(self, file: str) -> Layer | None:
        """The layer that names the file, or else the one that names its folder."""
        for by_folder in (False, True):
            for layer in self.layers:
                if any(matches(file, pattern) for pattern in layer.patterns if pattern.endswith("/") == by_folder):
                    return layer
        return None
