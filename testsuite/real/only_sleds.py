"""Sleds are all that changes in real programs, none is missing, and an emulator counts alike."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import zip_longest
from pathlib import Path

import listing
import projects
import workshop
from workshop import ARCH, CC, CXX, NM, OBJDUMP, SLEDMAP, TARGET, TESTSUITE, WITH_SLED, WORK
from workshop import Results, require, run

EXPECTED_SLEDS = [TESTSUITE / f"plugin/expected_sleds{part}.awk" for part in ("", f"_{ARCH}")]
FLAGS = ("-O2", "-w") + {
    # With this a switch jumps with `notrack`, which tells it from an indirect tail call.
    "x86_64": ("-fcf-protection",),
    # Sleds can widen a jump table's entries, and so change the instructions that read them.
    "aarch64": ("-mbranch-protection=standard", "-fno-jump-tables"),
}[ARCH]
COUNTER = "qemu" if TARGET else "callgrind"
# qemu has to be told the functions' addresses before it starts.
PLACING = "-no-pie" if TARGET else "-pie"
# These have no sleds.
THUNK_OR_BOOTSTRAP = re.compile(r"_ZT[hv]|sled_bootstrap")


@dataclass(frozen=True)
class Program:
    name: str
    compiler: tuple[str, ...]
    examined: tuple[Path, ...]
    # The rest of the program, which gets no sleds.
    host: tuple[Path, ...]
    # For a run that always makes the same calls.
    arguments: tuple[str, ...]


def minigzip() -> Program:
    source = projects.zlib_source()
    examined = tuple(sorted(c for c in source.glob("*.c") if c.stem not in ("example", "minigzip")))
    host = (source / "test/minigzip.c",)
    return Program("zlib", (CC, f"-I{source}"), examined, host, ("-c", str(source / "zlib.h")))


def duktape() -> Program:
    source = workshop.packaged("share/duktape/duktape.c", "duktape-dev")
    host, script = TESTSUITE / "real/duktape_host.c", TESTSUITE / "real/throw_and_catch.js"
    return Program("duktape", (CC, f"-I{source.parent}"), (source,), (host,), (str(script),))


def googletest() -> Program:
    root = projects.googletest_source() / "googletest"
    host = ("src/gtest_main.cc", "samples/sample1.cc", "samples/sample1_unittest.cc")
    return Program(
        "googletest",
        (CXX, f"-I{root}", f"-I{root}/include"),
        (root / "src/gtest-all.cc",),
        tuple(root / name for name in host),
        ("--gtest_print_time=0", "--gtest_repeat=20"),
    )


@cache
def built(program: Program) -> Path:
    """A folder with the programs `plain/app` and `sleds/app`, each beside its examined objects."""
    folder = workshop.emptied(WORK / f"code-{program.name}")
    run([*program.compiler, "-c", *program.host], folder)
    for name, flags in (("plain", FLAGS), ("sleds", (*FLAGS, WITH_SLED))):
        variant = workshop.emptied(folder / name)
        run([*program.compiler, *flags, "-c", *program.examined], variant)
        # The linker keeps the first copy of an inline function.
        inputs = [*objects(variant), *objects(folder)]
        run([*program.compiler, *inputs, PLACING, "-lm", "-o", "app"], variant)
    return folder


def objects(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.o"))


def functions(*files: Path) -> dict[str, int]:
    table = run([NM, "--defined-only", *files], workshop.HERE)
    return {name: int(at, 16) for at, name in re.findall(r"(?m)^(\w+) [tTW] (\S+)$", table)}


def examined_functions(folder: Path) -> set[str]:
    return {name for name in functions(*objects(folder)) if not THUNK_OR_BOOTSTRAP.match(name)}


def sleds(app: Path) -> Sequence[dict[str, str]]:
    return list(csv.DictReader(run([SLEDMAP, "--format=csv", app], app.parent).splitlines()))


def compare_instructions(program: Program) -> str:
    folder, total = built(program), 0
    for file in objects(folder / "plain"):
        plain = listing.instructions(file)
        require(plain, f"{file}: no instructions")
        for ours, theirs in zip_longest(listing.instructions(folder / "sleds" / file.name), plain):
            require(ours == theirs, f"{file.name} has `{ours}`, but plain `{theirs}`")
        total += len(plain)
    return f"{total} equal a plain build's"


def examined_disassembly(folder: Path) -> str:
    """Each function goes by its address, since its cold part may be named after an alias."""
    examined, starts = examined_functions(folder), functions(folder / "app")

    def by_address(name: re.Match[str]) -> str:
        return f"at_{starts[name[0]]:x}" if name[0] in starts else name[0]

    blocks = run([OBJDUMP, "-d", "--no-show-raw-insn", "app"], folder).split("\n\n")
    text = "\n".join(b for b in blocks if (h := re.match(r"\w+ <(.*)>:", b)) and h[1] in examined)
    return re.sub(r"(?<=<)[\w.]+?(?=(\.cold)?[+>])", by_address, text)


def compare_sleds(program: Program) -> str:
    folder = built(program) / "sleds"
    run([SLEDMAP, "--verify", "app"], folder)
    (folder / "disassembly").write_text(examined_disassembly(folder))
    command = ["awk", "-v", "chosen=.", *(f"-f{part}" for part in EXPECTED_SLEDS), "disassembly"]
    expected = set(run(command, folder).splitlines())
    found = [sled for sled in sleds(folder / "app") if sled["kind"] != "landing"]
    mapped = {f"{sled['address']} {sled['kind']}" for sled in found}
    missing, extra = sorted(expected - mapped), sorted(mapped - expected)
    require(expected and expected == mapped, f"{folder}/app lacks {missing[:9]}, has {extra[:9]}")
    kinds = Counter(sled.split()[1] for sled in sorted(expected))
    return ", ".join(f"{count} {kind}" for kind, count in kinds.items()) + ", as objdump implies"


def callgrind_calls(program: Program, folder: Path) -> Counter[str]:
    """Calls by linker name. Callgrind also counts the jump back from a cold part; this does not."""
    options = "demangle=no separate-recs=1 dump-instr=yes compress-pos=no compress-strings=no"
    flags = [f"--{option}" for option in options.split()] + ["--callgrind-out-file=profile"]
    run(["valgrind", "--tool=callgrind", *flags, "./app", *program.arguments], folder)
    starts = functions(folder / "app")
    calls: Counter[str] = Counter()
    profile = (folder / "profile").read_text()
    for name, count, target in re.findall(r"(?m)^cfn=(.*)\ncalls=(\d+) (\w+)", profile):
        if starts.get(name) == int(target, 16) and not name.endswith(".cold"):
            calls[name] += int(count)
    return calls


def qemu_calls(program: Program, folder: Path) -> Counter[str]:
    """How often control came to each function's address. Behind a sled, no loop starts there."""
    starts = functions(folder / "app")
    names = {starts[name]: name for name in examined_functions(folder) if name in starts}
    ranges = ",".join(f"{address:#x}+4" for address in names)
    log = {"QEMU_LOG": "exec,nochain", "QEMU_DFILTER": ranges, "QEMU_LOG_FILENAME": "blocks"}
    run(["./app", *program.arguments], folder, None, **log)
    blocks = re.findall(r"\[\w+/(\w+)/", (folder / "blocks").read_text())
    return Counter(names[int(address, 16)] for address in blocks)


def compare_counts(program: Program) -> str:
    plain, folder = built(program) / "plain", built(program) / "sleds"
    starts, examined = functions(folder / "app"), examined_functions(plain)
    shown = {int(sled["function"], 16): sled["name"] for sled in sleds(folder / "app")}
    expected: Counter[str] = Counter()
    counted = qemu_calls(program, folder) if TARGET else callgrind_calls(program, plain)
    for name, count in counted.items():
        if name in examined:
            expected[shown.get(starts[name], name)] += count

    command, trace = ["./app", *program.arguments], folder / "trace.sled"
    output = run(command, folder, None, **workshop.tracing(trace))
    require(output == run(command, plain), "traced, its output differs")
    traced = workshop.traced_calls(trace)
    wrong = [name for name in traced | expected if traced[name] != expected[name]]
    counts = [f"{name}: {traced[name]}, by {COUNTER} {expected[name]}" for name in wrong]
    require(not wrong, "; ".join(counts[:9]))
    return f"{traced.total()} of {len(traced)} functions, as {COUNTER} counts them"


def check(program: Program) -> Results:
    scripts = (Path(__file__), Path(listing.__file__), *EXPECTED_SLEDS)
    results = Results(f"code-{program.name}", *scripts, *program.examined, *program.host)
    results.show("instructions", partial(compare_instructions, program))
    results.show("sleds", partial(compare_sleds, program))
    results.show("calls", partial(compare_counts, program))
    return results
