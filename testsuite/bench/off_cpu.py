"""How well waits=1 tells a sleep from a spin, by each method."""

import json
from collections.abc import Iterator

from harness import BENCH, BUILD, CC, SLEDTRACE, WITH_SLED, Figure, remove, require, run

ROUNDS = 5
LONG_NS = 40e6
PARTS = ("running_ns", "waiting_ns", "preempted_ns")
METHODS: dict[str, list[str]] = {"switch records": [], "own clocks": ["./states", "filtered"]}


def worst_error(method: str, scenario: str) -> float:
    """The most that any part of the sleep or the spin differs from the kernel's own account."""
    options = "SLED_OPTIONS=output=states.sled quiet=1 waits=1 only=sleeps,spins"
    printed = run([*METHODS[method], "env", options, "./states", scenario])
    told = {words[0]: map(int, words[1:]) for words in map(str.split, printed.splitlines())}
    require(f'"{method}"' in run([SLEDTRACE, "info", "--format=json", "states.sled"]),
            f"the trace was not split by {method}, which this machine may not allow")
    rows = {row["function"]: row
            for row in json.loads(run([SLEDTRACE, "report", "--format=json", "states.sled"]))}
    remove("states.sled")
    return max(float(abs(rows[name][part] - expected) + rows[name]["unclassified_ns"])
               for name in ("sleeps", "spins") for part, expected in zip(PARTS, told[name]))


def figures() -> Iterator[Figure]:
    run([CC, "-O2", "-fno-optimize-sibling-calls", "-pthread", *WITH_SLED,
         f"-I{BENCH}/../../runtime/include", BENCH / "../runtime/off_cpu/states.c",
         f"-L{BUILD}/lib", "-lsled", "-o", "states"])
    for method in reversed(METHODS):
        for scenario, setting in (("plain", "alone"), ("rivalled", "with a rival on its core")):
            errors = sorted(worst_error(method, scenario) / LONG_NS for _ in range(ROUNDS))
            yield Figure(f"`waits=1`: a sleep or a spin of 40 ms in the wrong class, by {method}, "
                         f"{setting}", errors[ROUNDS // 2], 0.02, "{:.2%}",
                         f"worst of {ROUNDS} rounds {errors[-1]:.2%}")
