"""What a call costs on AArch64, in instructions: emulation says nothing about time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import duktape
from harness import BENCH, BUILD, CC, CLANG, SLEDTRACE, TESTSUITE, WITH_SLED, WITH_XRAY
from harness import Command, Figure, count_instructions, in_parallel, remove, require, run

TARGET = "aarch64-linux-gnu"
CROSS_BUILD = BUILD / TARGET
CROSS_CC = f"{TARGET}-gcc"
CROSS_WITH_SLED = [f"-fplugin={CROSS_BUILD}/lib/sled.so"]
EMULATE: Command = [TESTSUITE / "support/shell/emulate", TARGET]
LOGGING = ["QEMU_CPU=cortex-a72", "QEMU_LOG=in_asm,exec,nochain", "QEMU_LOG_FILENAME=/dev/fd/3",
           f"LD_LIBRARY_PATH={CROSS_BUILD}/lib"]
XRAY_RUNTIME = TESTSUITE.parent / "downloads/xray-aarch64"

FEW_CALLS = 1000
# A trace's buffer holds about this many, so changing buffers has its share in the figures.
MORE_CALLS = 16384
OUTPUT = "output=counted.sled quiet=1"


@dataclass(frozen=True)
class Way:
    """One way to run calls.c or handler.c."""

    program: str
    settings: Mapping[str, str] = field(default_factory=dict)
    more_calls: int = MORE_CALLS


def sled(options: str) -> Way:
    return Way("sled", {"SLED_OPTIONS": options})


XRAY_BASIC = {"XRAY_OPTIONS": "patch_premain=true xray_mode=xray-basic",
              "XRAY_BASIC_OPTIONS": "func_duration_threshold_us=0"}
PLAIN = Way("plain")
# Each row's name, Sled's way, and XRay's nearest.
ROWS: Sequence[tuple[str, Way, Way | None]] = (
    ("unpatched", Way("sled"), Way("xray")),
    ("to a file", sled(f"mode=trace {OUTPUT}"), Way("xray", XRAY_BASIC, 2048)),
    ("in flight mode", sled(f"mode=flight {OUTPUT}"), Way("xray-flight", more_calls=2048)),
    ("of a function that `slow=` names", sled(f"slow=tiny@1000s {OUTPUT}"), None),
    ("in profile mode", sled(f"mode=profile {OUTPUT}"), None),
    ("to an empty ITT collector",
     Way("sled", {"SLED_OPTIONS": "mode=itt quiet=1", "INTEL_LIBITTNOTIFY64": "./empty.so"}),
     None),
    ("to the program's handler", Way("plain-handler", more_calls=2048), None),
    ("to a handler that has sleds", Way("handler", more_calls=2048), None),
)


def build_sled(folder: str, compiler: str, with_sled: list[str], build: Path) -> None:
    Path(folder).mkdir()
    common = [compiler, "-O2", "-pthread", f"-I{TESTSUITE}/support/include"]
    handler = [*common, str(BENCH / "handler.c"), *with_sled, f"-I{TESTSUITE.parent}/runtime/include",
               f"-L{build}/lib", "-lsled"]
    in_parallel(run, [
        [*handler, "-o", f"{folder}/handler"],
        [*handler, "-DWITHOUT_SLEDS", "-o", f"{folder}/plain-handler"],
        [*common, BENCH / "calls.c", "-o", f"{folder}/plain"],
        [*common, BENCH / "calls.c", *with_sled, "-o", f"{folder}/sled"],
        [*common, BENCH / "empty_collector.c", "-shared", "-fPIC", "-o", f"{folder}/empty.so"],
    ])


def build_xray() -> None:
    """Debian's Clang has XRay's runtime only for this machine, so it is linked by hand."""
    parts = [library for part in ("xray", "xray-basic", "xray-fdr")
             for library in XRAY_RUNTIME.rglob(f"libclang_rt.{part}-aarch64.a")]
    require(bool(parts), f"needs {XRAY_RUNTIME}; run .ci/setup test")
    run([CLANG, f"--target={TARGET}", "-O2", *WITH_XRAY, "-c", BENCH / "calls.c",
         "-o", "aarch64/xray.o"])
    link: Command = [f"{TARGET}-g++", "-O2", "-pthread", "-static-libstdc++", "aarch64/xray.o",
                     "-Wl,--whole-archive", *parts, "-Wl,--no-whole-archive"]
    run([*link, "-o", "aarch64/xray"])
    run([*link, "-DXRAY_FLIGHT", "-xc", BENCH / "production.c", "-o", "aarch64/xray-flight"])


def command(folder: str, way: Way, calls: int, *more_settings: str) -> Command:
    settings = (f"{name}={value}" for name, value in way.settings.items())
    return ["env", "-C", folder, *settings, *more_settings, f"./{way.program}", str(calls), "1"]


def under_qemu(way: Way, calls: int) -> int:
    counted = ["bash", "-o", "pipefail", "-c", '"$@" 3>&1 >/dev/null | LC_ALL=C awk -f "$0"']
    logged = command("aarch64", way, calls, *LOGGING)
    return int(run([*EMULATE, *counted, BENCH / "qemu-count.awk", *logged]))


def under_callgrind(way: Way, calls: int) -> int:
    return count_instructions(command("x86_64", way, calls))


def check_recorded(folder: str, way: Way) -> None:
    if OUTPUT in way.settings.get("SLED_OPTIONS", ""):
        report = run([SLEDTRACE, "report", "--format=csv", f"{folder}/counted.sled"])
        require(f"\ntiny,{FEW_CALLS + way.more_calls}," in report, f"calls are missing:\n{report}")
    elif way.settings == XRAY_BASIC or way.program == "xray-flight":
        size = sum(log.stat().st_size for log in Path(folder).glob("xray-log.*"))
        require(size > 16 * way.more_calls, "XRay's log is too small to hold the calls")


def per_call(folder: str, way: Way) -> float:
    """Of two runs that differ only in the number of calls, so that starting and ending cancel."""
    count = partial(under_qemu if folder == "aarch64" else under_callgrind, way)
    few = count(FEW_CALLS)
    remove(f"{folder}/counted.sled*", f"{folder}/xray-log.*")
    many = count(FEW_CALLS + way.more_calls)
    check_recorded(folder, way)
    remove(f"{folder}/counted.sled*", f"{folder}/xray-log.*")
    return (many - few) / way.more_calls


def call_figures() -> Iterator[Figure]:
    loop = {folder: round(per_call(folder, PLAIN)) for folder in ("aarch64", "x86_64")}

    def added(folder: str, way: Way) -> float:
        return per_call(folder, way) - loop[folder]

    for name, ours, theirs in ROWS:
        beside = f"x86-64 {added('x86_64', ours):.0f}"
        if theirs:
            beside += f"; XRay on AArch64 {added('aarch64', theirs):.0f}"
        yield Figure(f"AArch64: instructions added to a call, {name}", added("aarch64", ours), None,
                     "{:.0f}", beside)


def code_size(file: str) -> int:
    sections = (line.split() for line in run(["size", "-A", file]).splitlines())
    return sum(int(fields[1]) for fields in sections if fields and fields[0].startswith(".text"))


def text_growth() -> Figure:
    in_parallel(run, [duktape.compile_command(CROSS_CC, [], "aarch64/duk-gcc.o"),
                      duktape.compile_command(CROSS_CC, CROSS_WITH_SLED, "aarch64/duk-sled.o")])
    growth = code_size("aarch64/duk-sled.o") / code_size("aarch64/duk-gcc.o") - 1
    return Figure("AArch64: unpatched Duktape's `.text`", growth, 0.05, "{:+.2%}", "")


def figures() -> Iterator[Figure]:
    run(["make", "-C", TESTSUITE.parent, f"TARGET={TARGET}", f"BUILD={CROSS_BUILD}",
         "plugin", "runtime"])
    build_sled("aarch64", CROSS_CC, CROSS_WITH_SLED, CROSS_BUILD)
    build_sled("x86_64", CC, WITH_SLED, BUILD)
    build_xray()
    yield from call_figures()
    yield text_growth()
