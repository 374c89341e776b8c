"""The size of 50 million events of Duktape, and sledtrace's speed and memory beside llvm-xray."""

import csv
import json
import math
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duktape
from harness import BENCH, CC, SLEDTRACE, TESTSUITE, WITH_SLED
from harness import Command, Figure, Rounds, remove, require, run

EVENTS = 50_000_000
SCALE = 10
PEER_ROUNDS = 2
PACKED_ROUNDS = 5
LLVM_XRAY = "llvm-xray-19"


@dataclass(frozen=True)
class Cost:
    seconds: float  # of processor time, user and system
    megabytes: float  # peak resident


def measure(command: Command, times: int = 1, core: int | None = None) -> Cost:
    """The sum of the times of so many runs, with standard output thrown away."""
    pinned = [] if core is None else ["taskset", "-c", str(core)]
    loop = f'for _ in $(seq {times}); do "$@" >/dev/null || exit; done'
    user, system, kib = run([*pinned, "time", "-o", "/dev/stdout", "-f", "%U %S %M",
                             "sh", "-c", loop, "sh", *command]).split()
    return Cost(float(user) + float(system), int(kib) * 1024 / 1e6)


def record(trace: str, rounds: int, repeats: int) -> int:
    """Runs the workload so many times, with so many rounds of its loop. Returns the events."""
    workload = (BENCH / "workload.js").read_text()
    script, found = re.subn(r"round < \d+", f"round < {rounds}", workload)
    require(found == 1, "workload.js has no loop of rounds")
    remove(trace)
    Path("repeated.js").write_text(script * repeats)
    run(["./script-tools", "repeated.js"], SLED_OPTIONS=f"mode=trace quiet=1 output={trace}")
    run([SLEDTRACE, "info", "--check", trace])
    return int(json.loads(run([SLEDTRACE, "info", "--format=json", trace]))[0]["events"])


def record_both() -> tuple[int, int]:
    """Duktape's object may be left from another group."""
    if not Path("duk-sled.o").exists():
        run(duktape.compile_command(CC, WITH_SLED, "duk-sled.o"))
    run([CC, "-O2", *WITH_SLED, f"-I{duktape.SOURCE.parent}",
         TESTSUITE / "real/duktape_host.c", "duk-sled.o", "-lm", "-o", "script-tools"])
    fixed = record("small.sled", 0, 1)
    rounds = math.ceil((EVENTS / SCALE - fixed) / (record("small.sled", 1, 1) - fixed))
    return record("small.sled", rounds, 1), record("large.sled", rounds, SCALE)


def count_calls(table: str, column: str) -> int:
    return sum(int(row[column]) for row in csv.DictReader(table.splitlines()))


def size_figures() -> Iterator[Figure]:
    packing = measure([SLEDTRACE, "pack", "-o", "packed.sled", "large.sled"])
    report = run([SLEDTRACE, "report", "--format=csv", "large.sled"])
    require(run([SLEDTRACE, "report", "--format=csv", "packed.sled"]) == report,
            "the packed trace gives another report")
    calls = count_calls(report, "calls")
    yield Figure("Duktape's trace: bytes a call", Path("large.sled").stat().st_size / calls, 8,
                 "{:.1f}", f"{calls / 1e6:.0f} million calls")
    yield Figure("Duktape's trace after `pack`: bytes a call",
                 Path("packed.sled").stat().st_size / calls, 3, "{:.1f}",
                 f"packed in {packing.seconds:.1f} s and {packing.megabytes:.0f} MB")

    duration = json.loads(run([SLEDTRACE, "info", "--format=json", "large.sled"]))[0]["duration_ns"]
    last_tenth: Command = [SLEDTRACE, "report", f"--from={duration * 9 // 10}ns"]
    rounds = Rounds(PACKED_ROUNDS, {"packed": lambda: measure([*last_tenth, "packed.sled"]).seconds,
                                    "plain": lambda: measure([*last_tenth, "large.sled"]).seconds})
    yield Figure("`report --from` on the packed trace, against the trace as written",
                 rounds.ratio("packed", "plain"), None, "{:.2f}×",
                 f"packed {rounds.median('packed'):.2f} s; as written {rounds.median('plain'):.2f} s")


def peer_figures(events: int) -> Iterator[Figure]:
    report: Command = [SLEDTRACE, "report", "--format=csv", "large.sled"]
    account: Command = [LLVM_XRAY, "account", "--format=csv", "-o", "account.csv", "large.xray"]
    megabytes: dict[str, float] = {}

    def seconds(name: str, command: Command) -> float:
        cost = measure(command)
        megabytes[name] = max(cost.megabytes, megabytes.get(name, 0))
        return cost.seconds

    run([SLEDTRACE, "export", "--format=xray", "-o", "large.xray", "large.sled"])
    rounds = Rounds(PEER_ROUNDS, {"sled": lambda: seconds("sled", report),
                                  "xray": lambda: seconds("xray", account)})
    remove("large.xray*")
    require(count_calls(Path("account.csv").read_text(), "count")
            == count_calls(run(report), "calls"), "llvm-xray and report count different calls")
    yield Figure(f"`report` on {events / 1e6:.0f} million events, against `llvm-xray account`",
                 rounds.ratio("sled", "xray"), 1 / 15, "{:.3f}×",
                 f"Sled {rounds.median('sled'):.2f} s; llvm-xray {rounds.median('xray'):.1f} s")
    yield Figure("`report`: peak memory", megabytes["sled"], 100, "{:.0f} MB",
                 f"llvm-xray {megabytes['xray']:.0f} MB")


def export_formats() -> list[str]:
    listed = run([SLEDTRACE, "export", "--help"]).partition("\nFormats:\n")[2]
    formats = re.findall(r"^  (\w+)", listed.partition("\n\n")[0], re.MULTILINE)
    require(bool(formats), "sledtrace export --help lists no formats")
    return formats


def measure_both(arguments: list[str], times: int) -> tuple[Cost, Cost]:
    """The small and the large trace at once on one core, so that both meet the same noise."""
    core = min(os.sched_getaffinity(0))
    with ThreadPoolExecutor(2) as pool:
        small = pool.submit(measure, [SLEDTRACE, *arguments, "small.sled"], times * SCALE, core)
        large = pool.submit(measure, [SLEDTRACE, *arguments, "large.sled"], times, core)
    return small.result(), large.result()


def growth_figures(small_events: int, large_events: int) -> Iterator[Figure]:
    exports = {name: measure_both(["export", f"--format={name}"], 1) for name in export_formats()}
    yield Figure("Exports: the highest peak memory",
                 max(large.megabytes for _, large in exports.values()), 200, "{:.0f} MB",
                 "; ".join(f"{name} {large.megabytes:.0f} MB in {large.seconds:.1f} s"
                           for name, (_, large) in exports.items()))
    # The traces are only about ten to one, since a run has a start and an end.
    costs = {"report": measure_both(["report"], 3)} | exports
    growth = {name: SCALE * (large.seconds / large_events) / (small.seconds / SCALE / small_events)
              for name, (small, large) in costs.items()}
    yield Figure("Time for ten times the events, at worst", max(growth.values()), 11, "{:.1f}×",
                 "; ".join(f"{name} {ratio:.1f}×" for name, ratio in growth.items()))


def figures() -> Iterator[Figure]:
    try:
        small_events, large_events = record_both()
        yield from size_figures()
        yield from peer_figures(large_events)
        yield from growth_figures(small_events, large_events)
    finally:
        remove("small.sled", "large.sled", "packed.sled", "large.xray*")
