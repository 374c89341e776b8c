"""Random signatures, and the judging of their traced values.

    signatures.py write SEED COUNT   writes generated.c, its caller main.c, and expected.json
    signatures.py judge ARCH         compares calls.json with those constants, and with gdb.json

Functions fN keep their convention. GCC may clone the functions cN, so their values may be removed.
"""

import json
import random
import re
import struct
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Value = int | float | str
MOST_VALUES, MOST_SPREAD = 32, 8

INTEGERS = {
    "signed char": -8,
    "unsigned char": 8,
    "short": -16,
    "unsigned short": 16,
    "int": -32,
    "unsigned": 32,
    "long": -64,
    "unsigned long": 64,
    "_Bool": 1,
}
FLOATS = ["float", "double"]
# These take registers or stack slots, and are never shown.
OPAQUE = {"long double": "1.5L", "__int128": "7", "vector": "(vector){1, 2, 3, 4}"}
# The reasons for which a value may be unsupported.
EVERYWHERE = ["split between places", "not within one word"]
EXCUSES = {
    "x86_64": [*EVERYWHERE, "in the upper half of a register"],
    "aarch64": [*EVERYWHERE, "returned in memory"],
}
PRELUDE = """\
typedef float vector __attribute__((vector_size(16)));
enum tone { LOW = -2, MIDDLE = 5, HIGH = 70000 };
extern volatile double sink;
"""
# gdb stops in it, where the caller's prologue is over and no parameter has been changed.
PROBE = """\
volatile double sink;
__attribute__((noipa)) void probe(void) { sink = 0; }
"""


@dataclass
class Type:
    name: str
    bits: int = 0  # of a bit-field
    length: int = 0  # of an array
    fields: list["Type"] = field(default_factory=list)
    is_union: bool = False


@dataclass
class Constant:
    text: str
    leaves: dict[str, Value | None]  # by path; None if any value will do, or none


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.definitions: list[str] = []

    def scalar(self) -> Type:
        kinds = [[*INTEGERS], FLOATS, ["enum tone", "void *", "const char *"]]
        kinds += [["_Complex float", "_Complex double"], [*OPAQUE]]
        return Type(self.random.choice(self.random.choices(kinds, [10, 10, 3, 1, 1])[0]))

    def member(self, depth: int, only: str | None) -> Type:
        chance = self.random.random()
        if chance < 0.15 and depth < 2:
            return self.record(depth + 1, only)
        member = Type(only) if only else self.scalar()
        if chance > 0.85:
            member.length = self.random.randint(2, 3)
        elif chance > 0.7 and member.name in INTEGERS:
            member.bits = self.random.randint(1, min(abs(INTEGERS[member.name]), 40))
        return member

    def record(self, depth: int = 0, only: str | None = None) -> Type:
        if self.random.random() < 0.3:
            only = only or self.random.choice(FLOATS)
        count = self.random.choice([1, 2, 2, 2, 3, 3, 4, 5])
        fields = [self.member(depth, only) for _ in range(count)]
        is_union = self.random.random() < 0.1
        name = f"{'union' if is_union else 'struct'} s{len(self.definitions)}"
        body = "".join(
            f" {one.name} m{i}{f'[{one.length}]' if one.length else ''}"
            f"{f' : {one.bits}' if one.bits else ''};"
            for i, one in enumerate(fields)
        )
        # DWARF does not show that a type is packed, if that only lowers an alignment of 16.
        packed = "" if any(one.fields or one.name in OPAQUE for one in fields) else "packed"
        attributes = ["", packed, "aligned(16)", "aligned(32)"]
        attribute = self.random.choices(attributes, [30, 2, 2, 1])[0]
        self.definitions.append(f"{name} {{{body} }} __attribute__(({attribute}));")
        return Type(name, fields=fields, is_union=is_union)

    def any_type(self) -> Type:
        while True:
            chosen = self.record() if self.random.random() < 0.35 else self.scalar()
            if len(self.constant(chosen, "").leaves) <= MOST_SPREAD:
                return chosen

    def integer(self, width: int) -> int:
        low = -(1 << -width - 1) if width < 0 else 0
        high = low + (1 << abs(width)) - 1
        return self.random.choice([low, high, *[self.random.randint(low, high) for _ in range(6)]])

    def real(self) -> float:
        return self.random.randint(-(1 << 20), 1 << 20) / 64

    def scalar_constant(self, of: Type, path: str) -> Constant:
        if of.name in INTEGERS:
            width = INTEGERS[of.name]
            number = self.integer((of.bits if width > 0 else -of.bits) or width)
            return Constant(f"({of.name}){number % 2**64}UL", {path: number})
        if of.name in FLOATS:
            real = self.real()
            return Constant(str(real), {path: real})
        if of.name.startswith("_Complex"):
            real, imaginary = self.real(), self.real()
            parts: dict[str, Value | None] = {f"{path}.real": real, f"{path}.imag": imaginary}
            return Constant(f"{real} + {imaginary}i", parts)
        if of.name == "enum tone":
            number = self.random.choice([-2, 5, 70000])
            return Constant(str(number), {path: number})
        if of.name == "void *":
            number = self.integer(64)
            return Constant(f"(void *){number}UL", {path: number})
        if of.name == "const char *":
            word = f"text{self.integer(16)}"
            return Constant(f'"{word}"', {path: word})
        return Constant(OPAQUE[of.name], {path: None})

    def constant(self, of: Type, path: str) -> Constant:
        if of.length:
            parts = [self.constant(Type(of.name), f"{path}[{i}]") for i in range(of.length)]
        elif of.fields:
            parts = [self.constant(one, f"{path}.m{i}") for i, one in enumerate(of.fields)]
        else:
            return self.scalar_constant(of, path)
        given = parts[:1] if of.is_union else parts
        leaves: dict[str, Value | None] = {name: None for part in parts for name in part.leaves}
        for part in given:
            leaves |= part.leaves
        return Constant("{" + ", ".join(part.text for part in given) + "}", leaves)

    def whole_constant(self, of: Type, path: str) -> Constant:
        constant = self.constant(of, path)
        return Constant(f"({of.name}){constant.text}", constant.leaves) if of.fields else constant


def use_of(path: str, value: Value, changes: bool) -> str:
    """Statements that read it, after changing it if it is a float."""
    name = re.sub(r"(.*)\.(real|imag)$", r"__\2__ \1", path)
    if isinstance(value, float):
        return f"    {name} += 1;\n" * changes + f"    sink = {name};\n"
    return f"    sink = {'*' if isinstance(value, str) else '(long)'}{name};\n"


class Program:
    def __init__(self, seed: int) -> None:
        self.generator = Generator(seed)
        self.declarations: list[str] = []
        self.bodies: list[str] = []
        self.calls: list[str] = []
        self.expected: list[tuple[str, dict[str, Value | None]]] = []

    def parameters(self) -> list[Type]:
        types: list[Type] = []
        for _ in range(self.generator.random.randint(0, 16)):
            longer = [*types, self.generator.any_type()]
            leaves = sum(len(self.generator.constant(one, "").leaves) for one in longer)
            if leaves <= MOST_VALUES - MOST_SPREAD:
                types = longer
        return types

    def add(self, name: str) -> None:
        generator, is_clone = self.generator, name[0] == "c"
        types, result = self.parameters(), generator.any_type()
        returned = generator.whole_constant(result, "return")
        first = [generator.whole_constant(one, f"p{i}") for i, one in enumerate(types)]
        # Some arguments are the same at each call, so that GCC can propagate them.
        second = [
            generator.random.choice([same, generator.whole_constant(one, f"p{i}")])
            for i, (one, same) in enumerate(zip(types, first))
        ]
        declared = ", ".join(f"{one.name} p{i}" for i, one in enumerate(types))
        head = f"{result.name} {name}({declared or 'void'})"
        uses = "".join(
            use_of(path, value, changes=generator.random.random() < 0.2)
            for constant in first
            if generator.random.random() < 0.7
            for path, value in constant.leaves.items()
            if value is not None and generator.random.random() < 0.8
        )
        first_statement = "sink = 0" if is_clone else "probe()"
        body = f"{head}\n{{\n    {first_statement};\n{uses}    return {returned.text};\n}}\n"
        if is_clone:
            self.declarations.append(f"static __attribute__((noinline, unused)) {body}")
        else:
            self.declarations.append(f"{head};")
            self.bodies.append(f"__attribute__((noipa)) {body}")
        for arguments in [first, second][: 1 + is_clone]:
            self.calls.append(f"    {name}({', '.join(one.text for one in arguments)});")
            leaves = dict(leaf for one in [*arguments, returned] for leaf in one.leaves.items())
            self.expected.append((name, leaves))

    def write(self) -> None:
        types = PRELUDE + "\n".join(self.generator.definitions) + "\n"
        Path("generated.c").write_text(types + PROBE + "\n".join(self.bodies))
        main = "\n".join([*self.declarations, "int main(void)\n{", *self.calls, "}\n"])
        Path("main.c").write_text(types + main)
        Path("expected.json").write_text(json.dumps(self.expected))


def same(value: object, expected: Value) -> bool:
    if isinstance(expected, str):
        return value == expected
    if isinstance(expected, float):
        # A float is written with only the digits that a float needs.
        return isinstance(value, int | float) and expected in (
            value,
            struct.unpack("f", struct.pack("f", value))[0],
        )
    return (int(value, 0) if isinstance(value, str) else value) == expected


def judge_value(function: str, value: dict[str, Any], expected: Value | None, arch: str) -> str:
    """Returns what to count it as."""
    if expected is None:
        return "other"
    if value["state"] == "whole" and same(value["value"], expected):
        return "right"
    if value["state"] == "removed" and function[0] == "c":
        return "removed"
    if value["state"] == "unsupported" and any(why in value["shown"] for why in EXCUSES[arch]):
        return "unsupported"
    sys.exit(f"{function}: {value['name']} is {value['shown']}, but {expected} was passed")


def judge(arch: str) -> None:
    calls = json.loads(Path("calls.json").read_text())
    calls = [call for call in calls if call["function"][0] in "fc"]
    expected = json.loads(Path("expected.json").read_text())
    by_gdb = json.loads(Path("gdb.json").read_text())
    counts: Counter[str] = Counter()
    if [call["function"].split(".")[0] for call in calls] != [name for name, _ in expected]:
        sys.exit(f"the calls were {[call['function'] for call in calls]}")
    for call, (function, leaves) in zip(calls, expected):
        names = [value["name"] for value in call["values"]]
        if names != list(leaves):
            sys.exit(f"{function} has {names}, not {list(leaves)}")
        for value in call["values"]:
            verdict = judge_value(function, value, leaves[value["name"]], arch)
            answer = by_gdb.get(function, {}).get(value["name"])
            counts[verdict] += 1
            if verdict == "right" and answer is not None:
                counts["as gdb" if same(value["value"], answer) else "gdb errs"] += 1
    print(dict(sorted(counts.items())))
    # DWARF can lead gdb to a copy that is not made yet, or through a register that was used again.
    if counts["gdb errs"] > counts["as gdb"] / 10:
        sys.exit("gdb sees other values than the constants, which the trace has")
    if counts["as gdb"] < counts["right"] / 4 or counts["right"] < 4 * counts["unsupported"]:
        sys.exit("too few values were compared")


if __name__ == "__main__":
    if sys.argv[1] == "write":
        program = Program(int(sys.argv[2]))
        for number in range(int(sys.argv[3])):
            program.add(f"{'c' if number % 4 == 3 else 'f'}{number}")
        program.write()
    else:
        judge(sys.argv[2])
