"""Finds what each source uses: headers from its text, and symbols from its object."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from layer_list import SHARED_PART, LayerList

LITERAL_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|/\*.*?\*/|//[^\n]*""", re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">]+)', re.MULTILINE)
NM_LINE = re.compile(r"^(.+?\.o):[0-9a-f ]+ (\S) (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Use:
    user: str
    used: str
    how: str


@cache
def code_of(file: str) -> str:
    """The text without comments and messages, which may speak of anything. Lines keep their numbers."""

    def kept(match: re.Match[str]) -> str:
        is_prose = match[0][0] == "/" or " " in match[0]
        return " " + "\n" * match[0].count("\n") if is_prose else match[0]

    return LITERAL_OR_COMMENT.sub(kept, Path(file).read_text())


def includes(layers: LayerList) -> Iterator[Use]:
    """A header that each processor has counts once for each, so that all are checked at once."""
    folders = {part: [folder for pattern in patterns for folder in sorted(Path().glob(pattern))]
               for part, patterns in layers.include_folders.items()}
    for file, layer in layers.layer_of.items():
        for quote, name in INCLUDE.findall(code_of(file)):
            beside = os.path.normpath(Path(file).parent / name)
            elsewhere = [os.path.normpath(folder / name) for folder in folders.get(layer.part, [])]
            for header in [beside] if quote == '"' and os.path.exists(beside) else elsewhere:
                if header in layers.layer_of:
                    yield Use(file, header, f"includes {header}")


def source_of(object_file: str) -> str:
    """The first prerequisite in the file that the compiler's -MMD wrote."""
    return Path(object_file).with_suffix(".d").read_text().replace("\\\n", " ").split()[1]


class Symbols:
    """Sorts the objects' undefined symbols into uses of other sources, and imports from libraries."""

    def __init__(self, layers: LayerList, objects: list[str]) -> None:
        self.uses: list[Use] = []
        self.imports: list[tuple[str, str]] = []
        sources = {name: source_of(name) for name in objects}
        listing = subprocess.run(["nm", "--print-file-name", "--extern-only", "--demangle", *objects],
                                 stdout=subprocess.PIPE, text=True, check=True).stdout
        definers: defaultdict[str, list[str]] = defaultdict(list)
        wanted: list[tuple[str, str]] = []
        for name, kind, symbol in NM_LINE.findall(listing):
            if kind not in "Uvw":
                definers[symbol].append(sources[name])
            elif sources[name] in layers.layer_of:
                wanted.append((sources[name], symbol))

        for file, symbol in wanted:
            if any(other not in layers.layer_of for other in definers[symbol]):
                continue
            part = layers.layer_of[file].part
            found = [other for other in definers[symbol]
                     if part == SHARED_PART or layers.layer_of[other].part in (part, SHARED_PART)]
            if not found:
                self.imports.append((file, symbol))
            self.uses += [Use(file, other, f"uses {symbol} of {other}") for other in found
                          if not layers.layer_of[other].allows(other, "replaces-libc")]
