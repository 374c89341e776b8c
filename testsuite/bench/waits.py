"""What waits=1 adds to a lock that no other thread wants."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from harness import BENCH, CC, SLEDTRACE, WITH_SLED, Figure, Rounds, remove, require, run

ROUNDS = 15
PAIRS = 3_000_000
CASES: dict[str, list[str]] = {"two threads": ["threaded"], "one thread": []}


def pair_ns(waits: int, *arguments: str) -> float:
    options = f"mode=trace output=locks.sled quiet=1 waits={waits}"
    time = float(run(["./locks", str(PAIRS), *arguments], SLED_OPTIONS=options))
    report = run([SLEDTRACE, "report", "--format=csv", "locks.sled"])
    remove("locks.sled")
    require(("usleep" in report) == bool(waits), f"waits={waits} gave this:\n{report}")
    require("pthread_mutex" not in report, f"a free lock was recorded:\n{report}")
    return time


def figures() -> Iterator[Figure]:
    run([CC, "-O2", "-pthread", *WITH_SLED, BENCH / "waits.c", "-o", "locks"])
    for threads, arguments in CASES.items():
        rounds = Rounds(ROUNDS, {
            "without": partial(pair_ns, 0, *arguments),
            "with": partial(pair_ns, 1, *arguments),
        })
        added = median(a - b for a, b in zip(rounds.samples["with"], rounds.samples["without"]))
        yield Figure(f"`waits=1`: added to an uncontended lock and unlock, {threads}",
                     added, 10, "{:.1f} ns",
                     f"{rounds.median('with'):.1f} ns, against {rounds.median('without'):.1f} ns")
