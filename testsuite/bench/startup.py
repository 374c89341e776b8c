"""The whole run of a program that has many functions, patches all or some, and calls only a few."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import CC, CLANG, SLEDTRACE, WITH_SLED, WITH_XRAY, Figure, Rounds, remove, require, run

ROUNDS = 21
UNIT_SIZE = 1_000
SIZES = (1_000, 10_000, 100_000)
LIST_ROUNDS = 5
LIST_FUNCTIONS = 120_000
LIST_NAMES = 5_000
PARAMETERS = ("int", "const std::string &", "const std::vector<int> &, long", "const char *, long")
TO_FILE = "mode=trace output=startup.sled quiet=1"


def c_unit() -> Path:
    unit = Path("unit.c")
    unit.write_text("".join(
        f"int unit000_function{i}(int x) {{ return x * {i} + 1; }}\n" for i in range(UNIT_SIZE)))
    return unit


def cxx_unit() -> Path:
    steps = [f"step{i}({PARAMETERS[i % len(PARAMETERS)]})" for i in range(10)]
    lines = ["#include <string>", "#include <vector>", "namespace app { namespace unit000 {"]
    for part in range(UNIT_SIZE // len(steps)):
        lines += [f"struct Part{part} {{", *(f"int {step};" for step in steps), "};"]
        lines += [f"int Part{part}::{step} {{ return {part * len(steps) + i}; }}"
                  for i, step in enumerate(steps)]
    unit = Path("unit.cc")
    unit.write_text("\n".join([*lines, "} }", ""]))
    return unit


def build_units(compiler: str, flags: list[str], source: Path, functions: int) -> list[Path]:
    """Compiles one unit, and renames the functions in copies of it, which is far quicker."""
    run([compiler, "-O2", *flags, "-c", source])
    unit = Path("unit.o").read_bytes()
    copies = [Path(f"unit{number:03}.o") for number in range(functions // UNIT_SIZE)]
    for copy in copies:
        copy.write_bytes(unit.replace(b"unit000", copy.stem.encode()))
    return copies


def build(name: str, compiler: str, flags: list[str]) -> None:
    copies = build_units(compiler, flags, c_unit(), max(SIZES))
    for size in SIZES:
        units = copies[: size // UNIT_SIZE]
        last = f"{units[-1].stem}_function{UNIT_SIZE - 1}"
        Path("main.c").write_text(f"int {last}(int); int main(void) {{ return {last}(0) != 1; }}\n")
        run([compiler, "-O2", *flags, "main.c", *units, "-o", f"{name}-{size}"])


def check_last_function_is_patched(size: int) -> None:
    run([f"./sled-{size}"], SLED_OPTIONS=TO_FILE)
    report = run([SLEDTRACE, "report", "--format=csv", "startup.sled"])
    remove("startup.sled")
    require(f"_function{UNIT_SIZE - 1},1," in report, f"Sled missed a call:\n{report}")


def milliseconds(program: str, **settings: str) -> float:
    start = time.perf_counter()
    run([program], **settings)
    elapsed = time.perf_counter() - start
    remove("startup.sled", "xray-log.*")
    return elapsed * 1000


def long_list(language: str, source: Path, name: Callable[[int, int], str]) -> Figure:
    """`name` gives the glob for a unit's function, by their numbers."""
    Path("main.c").write_text("int main(void) { return 0; }\n")
    units = build_units(CC, WITH_SLED, source, LIST_FUNCTIONS)
    run([CC, "-O2", *WITH_SLED, "main.c", *units, "-o", "many"])
    names = [name(*divmod(i, UNIT_SIZE)) for i in range(LIST_NAMES)]
    only = f"{TO_FILE} only={','.join(names)}"
    said = run(["sh", "-c", "./many 2>&1"], SLED_OPTIONS=f"{only} quiet=0 verbose=1")
    require(f"patched {LIST_NAMES} of {LIST_FUNCTIONS + 1} " in said, f"only= chose others:\n{said}")
    rounds = Rounds(LIST_ROUNDS, {
        "all": partial(milliseconds, "./many", SLED_OPTIONS=only),
        "one": partial(milliseconds, "./many", SLED_OPTIONS=f"{TO_FILE} only={names[0]}"),
    })
    return Figure(f"`only=` with {LIST_NAMES:,} names on {LIST_FUNCTIONS:,} functions, {language}",
                  rounds.median("all") / 1000, 0.5, "{:.2f} s",
                  f"with one name {rounds.median('one') / 1000:.2f} s")


def figures() -> Iterator[Figure]:
    build("sled", CC, WITH_SLED)
    build("xray", CLANG, WITH_XRAY)
    runs: dict[str, Callable[[], float]] = {}
    for size in SIZES:
        check_last_function_is_patched(size)
        xray = partial(milliseconds, f"./xray-{size}")
        runs[f"sled {size}"] = partial(milliseconds, f"./sled-{size}", SLED_OPTIONS=TO_FILE)
        runs[f"xray {size}"] = partial(xray, XRAY_OPTIONS="patch_premain=true xray_mode=xray-basic")
        runs[f"patch {size}"] = partial(xray, XRAY_OPTIONS="patch_premain=true")
    rounds = Rounds(ROUNDS, runs)

    for size in SIZES:
        ours, theirs, bare = (rounds.median(f"{name} {size}") for name in ("sled", "xray", "patch"))
        yield Figure(f"Start-up, {size:,} functions, against XRay",
                     rounds.ratio(f"sled {size}", f"xray {size}"), 1, "{:.2f}×",
                     f"Sled {ours:.1f} ms; XRay {theirs:.1f} ms, or {bare:.1f} ms with no log")
    small, large = SIZES[-2:]
    yield Figure(f"Start-up, {large:,} functions against {small:,}",
                 rounds.ratio(f"sled {large}", f"sled {small}"), large / small, "{:.1f}×",
                 f"XRay {rounds.ratio(f'xray {large}', f'xray {small}'):.1f}×")
    yield long_list("C", c_unit(), lambda unit, i: f"unit{unit:03}_function{i}")
    yield long_list("C++", cxx_unit(), lambda unit, i: f"unit{unit:03}::Part{i // 10}::step{i % 10}")
