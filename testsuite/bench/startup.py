"""The whole run of a program that has many functions, patches them all, and calls only a few."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import CC, CLANG, SLEDTRACE, WITH_SLED, WITH_XRAY, Figure, Rounds, remove, require, run

ROUNDS = 21
UNIT_SIZE = 1_000
SIZES = (1_000, 10_000, 100_000)
TO_FILE = "mode=trace output=startup.sled quiet=1"


def build_units(compiler: str, flags: list[str], functions: int) -> list[Path]:
    """Compiles one unit, and renames the functions in copies of it, which is far quicker."""
    Path("unit.c").write_text("".join(
        f"int unit000_function{i}(int x) {{ return x * {i} + 1; }}\n" for i in range(UNIT_SIZE)))
    run([compiler, "-O2", *flags, "-c", "unit.c"])
    unit = Path("unit.o").read_bytes()
    copies = [Path(f"unit{number:03}.o") for number in range(functions // UNIT_SIZE)]
    for copy in copies:
        copy.write_bytes(unit.replace(b"unit000", copy.stem.encode()))
    return copies


def build(name: str, compiler: str, flags: list[str]) -> None:
    copies = build_units(compiler, flags, max(SIZES))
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
