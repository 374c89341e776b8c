"""lint_layers.py LIST OBJECT…: checks the sources under this folder against the list of layers.

Prints a line `FILE: RULE: what is wrong; the remedy` for each fault.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path, PurePosixPath

from layer_list import SHARED_PART, LayerList, ListError, matches
from layer_uses import Symbols, Use, code_of, includes

SYSTEM_CALL = re.compile(r"\b(SYSTEM(_NUMBER)?(?=\s*\()|\w*syscall(?=\s*\()|SYS_[a-z]\w*|__NR_\w+)")
PROCESSOR = re.compile(r"\w*(x86_64|amd64|i386|aarch64|arm64|riscv)\w*", re.IGNORECASE)
BACKEND_DEFINITION = re.compile(r"\bstruct backend (\w+) =")


def check_list(layers: LayerList) -> Iterator[str]:
    for file in layers.sources:
        if file not in layers.layer_of:
            yield f"{file}: unlisted: it is in no layer; add its folder to {layers.path}, after all that it uses"
    for layer in layers.layers:
        idle = [pattern for pattern in layer.patterns if not any(matches(file, pattern) for file in layer.files)]
        idle += [name for name, _ in (*layer.grants, *layer.imports)
                 if not any(PurePosixPath(file).match(name) for file in layer.files)]
        for pattern in idle:
            yield f"{layers.path}:{layer.line}: stale: no file of this layer is {pattern}; correct or remove it"


def is_excused(layers: LayerList, use: Use) -> bool:
    return use.user.startswith(tuple(layers.layer_of[use.used].named_by))


def direction_fault(layers: LayerList, use: Use) -> str | None:
    user, used = layers.layer_of[use.user], layers.layer_of[use.used]
    if used.part not in (user.part, SHARED_PART) and user.part != SHARED_PART:
        return (f"{use.user}: apart: {use.how}, which is of another part, {used.part}; "
                f"move what both need to the {SHARED_PART} part")
    if use.used.startswith(tuple(user.apart_from)) or use.user.startswith(tuple(used.apart_from)):
        return f"{use.user}: apart: {use.how}, but the two may not know each other; move what both need below both"
    if used.rank > user.rank:
        return (f"{use.user}: upward: {use.how}, which comes later in {layers.path}; "
                "move what it needs down, or have the caller pass it in")
    return None


def check_cycles(uses: list[Use]) -> Iterator[str]:
    """A module is the files of one folder that differ only in their suffix."""
    graph: defaultdict[Path, dict[Path, Use]] = defaultdict(dict)
    for use in uses:
        user, used = Path(use.user).with_suffix(""), Path(use.used).with_suffix("")
        if user != used:
            graph[user].setdefault(used, use)
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            # Each step is taken out, so that the next search finds another cycle.
            steps = [graph[user].pop(used) for user, used in pairwise(reversed(error.args[1]))]
        steps = min((steps[start:] + steps[:start] for start in range(len(steps))), key=lambda way: way[0].user)
        rest = "".join(f", {step.user} {step.how}" for step in steps[1:])
        yield f"{steps[0].user}: cycle: {steps[0].how}{rest}; move what they share into a module of its own"


def check_uses(layers: LayerList, uses: list[Use]) -> Iterator[str]:
    """A use in the wrong direction is not reported again for the cycles that it closes."""
    faults = {use: direction_fault(layers, use) for use in uses if not is_excused(layers, use)}
    yield from filter(None, faults.values())
    yield from check_cycles([use for use, fault in faults.items() if not fault])


def check_imports(layers: LayerList, imports: list[tuple[str, str]]) -> Iterator[str]:
    for file, symbol in imports:
        layer = layers.layer_of[file]
        if layer.is_signal_safe(file) and symbol not in layers.safe_imports and not layer.may_import(file, symbol):
            yield (f"{file}: signal-safe: imports {symbol}, but may run inside a sled or a signal handler; "
                   f"use the runtime's own, or if only ordinary code reaches it, say so in {layers.path}")


def mentions(file: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """The place and the text of the first match in each line of code."""
    for number, line in enumerate(code_of(file).split("\n"), 1):
        if match := pattern.search(line):
            yield f"{file}:{number}", match[0]


def check_words(layers: LayerList) -> Iterator[str]:
    for file, layer in layers.layer_of.items():
        if not layer.allows(file, "system-calls"):
            for place, word in mentions(file, SYSTEM_CALL):
                yield f"{place}: system-call: {word} makes a raw system call; use or add a wrapper in os/syscall.h"
        if not layer.allows(file, "processors"):
            for place, word in mentions(file, PROCESSOR):
                yield f"{place}: processor: {word} names a processor; move the code to that processor's own file"


def check_backends(layers: LayerList) -> Iterator[str]:
    for home in layers.layer_of:
        for backend in BACKEND_DEFINITION.findall(code_of(home)):
            pattern = re.compile(rf"\b{backend}\b(?!\.h)")
            for file, layer in layers.layer_of.items():
                if Path(file).parent == Path(home).parent or layer.allows(file, "backends"):
                    continue
                for place, _ in mentions(file, pattern):
                    yield (f"{place}: backend: names {backend} outside its folder; "
                           "ask the running backend through a member of struct backend")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        layers = LayerList(Path(sys.argv[1]))
        symbols = Symbols(layers, sys.argv[2:])
    except (ListError, OSError) as error:
        sys.exit(str(error))
    faults = [*check_list(layers), *check_uses(layers, [*includes(layers), *symbols.uses]),
              *check_imports(layers, symbols.imports), *check_words(layers), *check_backends(layers)]
    if faults:
        sys.exit("\n".join(sorted(set(faults))))


if __name__ == "__main__":
    main()
