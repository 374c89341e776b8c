"""Duktape with every call in flight mode, against the least that a flight recorder can do."""

from collections.abc import Iterator
from pathlib import Path

import contest
import duktape
from contest import Entrant
from harness import BENCH, WITH_SLED, Figure

ROUNDS = 7
REPEATS = 3
WITH_HOOKS = ["-pg", "-mfentry", "-minstrument-return=call"]


def figures() -> Iterator[Figure]:
    # The hooks' flags are not linked with, or gprof's timer would run too.
    duktape.build_hosts({"gcc": ([], []), "sled": (WITH_SLED, []),
                         "ring": (WITH_HOOKS, [str(BENCH / "bare_ring.S")])})
    Path("ring.js").write_bytes((BENCH / "workload.js").read_bytes() * REPEATS)
    field = {"plain": Entrant("gcc"), "ring": Entrant("ring"), "flight": Entrant("sled", "mode=flight")}
    times = contest.at_once("ring", lambda build: [f"./script-{build}", "ring.js"], field, ROUNDS)
    yield Figure("Duktape, every call in flight mode, against the bare ring",
                 contest.added(times, "flight", "ring"), 0.15, "{:+.1%}",
                 f"Sled {contest.added(times, 'flight', 'plain') + 1:.2f}× the plain build; "
                 f"the bare ring {contest.added(times, 'ring', 'plain') + 1:.2f}×")
