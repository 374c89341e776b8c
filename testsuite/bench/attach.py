"""Attaching to a process that was started with no options: how long it is held, and how soon it
is traced. Every round has a new process, so every attach is a first one."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from harness import (BENCH, BUILD, CC, ENVIRONMENT, SLEDTRACE, WITH_SLED, Figure, Rounds, remove,
                     require, run)
from startup import build_units, c_unit

ROUNDS = 21
FUNCTIONS = 10_000
TRACED_SECONDS = 0.05
SLEDCTL = BUILD / "bin/sledctl"


def longest_gap(disturb: Callable[[str], object]) -> float:
    """In milliseconds. The spinner has one thread, so that is the one to be borrowed."""
    with subprocess.Popen("./spinner", env=ENVIRONMENT, stdout=subprocess.PIPE) as spinner:
        assert spinner.stdout
        try:
            spinner.stdout.readline()
            disturb(str(spinner.pid))
        finally:
            spinner.terminate()
        gap = spinner.stdout.read()
    require(spinner.returncode == 0, f"the spinner ended with status {spinner.returncode}")
    return int(gap) / 1e6


def attach_with_sledctl(launches: list[int], pid: str) -> None:
    launches.append(time.monotonic_ns())
    run([SLEDCTL, pid, "start", "mode=trace", "args=tick", f"output=attach{len(launches)}.sled"])
    time.sleep(TRACED_SECONDS)
    run([SLEDCTL, pid, "stop"])


def leave_alone(_: str) -> None:
    """Launching a tool can itself take the spinner's processor."""
    run([SLEDCTL, "--version"])
    time.sleep(TRACED_SECONDS)
    run([SLEDCTL, "--version"])


def attach_with_gdb(pid: str) -> None:
    said = run(["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-p", pid])
    require("detached" in said, f"gdb did not attach:\n{said}")


def check_all_are_patched(pid: str) -> None:
    run([SLEDCTL, pid, "start", "mode=flight"])
    status = run([SLEDCTL, pid, "status"])
    run([SLEDCTL, pid, "stop"])
    patched = re.search(r"(\d+) of \1 patched", status)
    require(patched is not None and int(patched[1]) > FUNCTIONS, f"too few patched:\n{status}")


def first_tick(trace: str) -> int:
    """The spinner's own reading of the clock, from the argument of its first recorded call."""
    run([SLEDTRACE, "info", "--check", trace])
    events = json.loads(run([SLEDTRACE, "export", "--format=chrome", trace]))["traceEvents"]
    readings = [int(str(event["args"]["argument"]), 0) for event in events
                if event.get("name") == "tick" and "argument" in event.get("args", {})]
    require(bool(readings), f"{trace} holds no call of tick")
    return min(readings)


def figures() -> Iterator[Figure]:
    units = build_units(CC, WITH_SLED, c_unit(), FUNCTIONS)
    run([CC, "-O2", *WITH_SLED, *units, BENCH / "spinner.c", "-o", "spinner"])
    longest_gap(check_all_are_patched)
    launches: list[int] = []
    gaps = Rounds(ROUNDS, {
        "sled": partial(longest_gap, partial(attach_with_sledctl, launches)),
        "alone": partial(longest_gap, leave_alone),
        "gdb": partial(longest_gap, attach_with_gdb),
    }).samples
    delays = [(first_tick(f"attach{number}.sled") - launch) / 1e6
              for number, launch in enumerate(launches, 1)]
    remove("*.sled")

    yield Figure("Attaching: the longest hold of a thread", median(gaps["sled"]), 10, "{:.1f} ms",
                 f"not attached {median(gaps['alone']):.1f} ms; gdb {median(gaps['gdb']):.0f} ms")
    yield Figure("Attaching: the same in the worst round", max(gaps["sled"]), 10, "{:.1f} ms",
                 f"not attached {max(gaps['alone']):.1f} ms; gdb {max(gaps['gdb']):.0f} ms")
    yield Figure(f"Attaching: to the first event, {FUNCTIONS:,} functions", median(delays), 100,
                 "{:.0f} ms", f"rounds from {min(delays):.0f} ms to {max(delays):.0f} ms")
