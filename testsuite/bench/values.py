"""What values= adds to a traced call, and what uftrace's -A and -R add to one of its own."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from harness import BENCH, CC, SLEDTRACE, WITH_SLED, Command, Figure, Rounds
from harness import in_parallel, remove, require, run

ROUNDS = 15
UFTRACE_CALLS = 300_000


@dataclass(frozen=True)
class Case:
    name: str
    function: str
    values: str
    mode: str
    shown: list[str]  # by the last call
    uftrace: list[str]  # empty where it cannot record this
    pointers: int = 0

    @property
    def calls(self) -> int:
        return 50_000 if self.pointers else 2_000_000


SUM = ["-A", "add@arg1,arg2", "-R", "add@retval"]
CASES = [
    Case("Two integers and a result, in flight", "add", "add", "flight", ["1", "3", "4"], SUM),
    Case("Two integers and a result, to a file", "add", "add", "trace", ["1", "3", "4"], SUM),
    Case("A string", "look_up", "look_up@key", "trace", ['"user:57"'], ["-A", "look_up@arg1/s"], 1),
    Case("A field", "handle", "handle@request.id", "trace", ["57"], [], 1),
    Case("Each pointer of a path of three", "handle", "handle@request.client.command.arity", "trace", ["3"], [], 3),
]


def sled_ns(case: Case, options: str, calls: int) -> float:
    remove("values.sled*")
    return float(run(["./values", case.function, str(calls)],
                     SLED_OPTIONS=f"mode={case.mode} {options} output=values.sled quiet=1"))


def uftrace_ns(case: Case, options: list[str]) -> float:
    time = float(run(["uftrace", "record", "--no-libcall", "--no-event", *options,
                      "./values-uftrace", case.function, str(UFTRACE_CALLS)]))
    shutil.rmtree("uftrace.data")
    return time


def check_recorded(case: Case) -> None:
    sled_ns(case, f"values={case.values}", 100)
    calls = json.loads(run([SLEDTRACE, "slowest", "--format=json", "--top=100", case.function, "values.sled"]))
    shown = [[value["shown"] for value in call["values"]] for call in calls]
    require(len(shown) == 100 and case.shown in shown, f"values={case.values}: the trace lacks {case.shown}")


def added(rounds: Rounds, name: str, base: str) -> float:
    return median(a - b for a, b in zip(rounds.samples[name], rounds.samples[base]))


def figure(case: Case) -> Figure:
    check_recorded(case)
    measurements: dict[str, Callable[[], float]] = {
        "plain": partial(sled_ns, case, "", case.calls),
        "values": partial(sled_ns, case, f"values={case.values}", case.calls)}
    if case.uftrace:
        measurements |= {"uftrace": partial(uftrace_ns, case, []),
                         "uftrace's values": partial(uftrace_ns, case, case.uftrace)}
    if case.pointers:
        measurements["system call"] = lambda: float(run(["./values", "getppid", str(case.calls)]))
    rounds = Rounds(ROUNDS, measurements)
    beside = f"{rounds.median('values'):.0f} ns a call, against {rounds.median('plain'):.0f} ns; "
    if case.uftrace:
        theirs = "uftrace's values"
        beside += f"uftrace {rounds.median(theirs):.0f} ns, against {rounds.median('uftrace'):.0f} ns"
    else:
        beside += "uftrace cannot follow a field"
    if case.pointers:
        beside += f"; a bare system call {rounds.median('system call'):.0f} ns"
    return Figure(f"{case.name}: added to a call", added(rounds, "values", "plain") / max(case.pointers, 1),
                  1000 if case.pointers else 15, "{:.0f} ns", beside)


def figures() -> Iterator[Figure]:
    program: Command = [CC, "-O2", "-g", BENCH / "values.c"]
    in_parallel(run, [[*program, *WITH_SLED, "-o", "values"], [*program, "-pg", "-o", "values-uftrace"]])
    yield from map(figure, CASES)
    remove("values.sled*")
