"""Sets a whole program's processor time with sleds, and under each budget, against that without."""

import math
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import stdev

from harness import ENVIRONMENT, SLEDTRACE, Command, Figure, remove, require, run

BUDGETS = (1, 2, 5)
# Branches are predicted by their addresses, so random ones can change a program's time by a third.
FIXED_ADDRESSES = ["setarch", "-R"]

# For each entrant, its processor time in each round.
Times = dict[str, list[float]]


@dataclass(frozen=True)
class Entrant:
    build: str  # "gcc" or "sled"
    options: str = ""

    def environment(self, trace: str) -> dict[str, str]:
        options = self.options if self.options == "control=1" else f"{self.options} output={trace} quiet=1"
        return ENVIRONMENT | ({"SLED_OPTIONS": options} if self.options else {})


def entrants(options: str = "mode=flight") -> dict[str, Entrant]:
    """The plain build runs twice, to show how small a difference can be told."""
    return {"plain": Entrant("gcc"), "again": Entrant("gcc"), "unpatched": Entrant("sled"),
            **{f"budget{n}": Entrant("sled", f"{options} budget={n}%") for n in BUDGETS}}


def on_core(index: int) -> list[str]:
    cores = sorted(os.sched_getaffinity(0))
    return ["taskset", "-c", str(cores[index % len(cores)])]


def processor_seconds(pid: int) -> float:
    """Of all that a living process has run, in ended threads too; as by clock_getcpuclockid."""
    return time.clock_gettime(~pid << 3 | 2)


def require_calls(trace: str) -> None:
    rows = run([SLEDTRACE, "report", "--format=csv", trace]).splitlines()[1:]
    require(bool(rows), f"{trace} holds no call")


def messages(name: str, entrant: str) -> Path:
    """Where the entrant's standard error goes, in all rounds."""
    return Path(f"{name}.{entrant}.said")


def said(name: str, entrant: str) -> str:
    """What Sled said as the entrant ran, as the end of a row."""
    lines = dict.fromkeys(messages(name, entrant).read_text().splitlines())
    excess = r"sled: budget=\S+ is exceeded: tracing adds (\w+ \S+) .*dropped: ([^;]+);.*"
    return "".join(f"; Sled declared an excess, of {found[1]} ({found[2]})"
                   if (found := re.fullmatch(excess, line)) else f"; it said `{line}`" for line in lines)


def at_once(name: str, command: Callable[[str], Command], field: Mapping[str, Entrant],
            rounds: int, core: int = -1) -> Times:
    """All run on one core, and so take turns every few milliseconds. `command` takes the build."""
    times: Times = {entrant: [] for entrant in field}
    order = list(field)
    remove(f"{name}.*.said")
    for _ in range(rounds):
        remove(f"{name}.*.sled*", f"{name}.*.printed")
        started = {entrant: os.posix_spawnp(
            "taskset", [*on_core(core), *map(str, command(field[entrant].build))],
            field[entrant].environment(f"{name}.{entrant}.sled"),
            file_actions=[(os.POSIX_SPAWN_OPEN, 1, f"{name}.{entrant}.printed",
                           os.O_WRONLY | os.O_CREAT, 0o600),
                          (os.POSIX_SPAWN_OPEN, 2, messages(name, entrant),
                           os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)]) for entrant in order}
        ended = {entrant: os.wait4(pid, 0) for entrant, pid in started.items()}
        for entrant, (_, status, usage) in ended.items():
            require(status == 0, f"{name} failed, as {entrant}{said(name, entrant)}")
            times[entrant].append(usage.ru_utime + usage.ru_stime)
        printed = {Path(f"{name}.{entrant}.printed").read_bytes() for entrant in field}
        require(len(printed) == 1, f"{name} gives different results when traced")
        order = order[1:] + order[:1]
    for entrant in field:
        if field[entrant].options:
            require_calls(f"{name}.{entrant}.sled")
    return times


def by_turns(work: Callable[[str], object], pids: Mapping[str, int], rounds: int) -> Times:
    """For servers that all stay up. The first round includes their start-up."""
    times: Times = {entrant: [] for entrant in pids}
    order = list(pids)
    for _ in range(rounds):
        for entrant in order:
            work(entrant)
            times[entrant].append(processor_seconds(pids[entrant]) - sum(times[entrant]))
        order = order[1:] + order[:1]
    return times


def added(times: Times, entrant: str, base: str) -> float:
    """Of the totals, since a median would leave out the rounds in which the budget patched."""
    return sum(times[entrant]) / sum(times[base]) - 1


def noise(times: Times) -> float:
    """How far the plain build is from itself, and two standard errors more."""
    ratios: Sequence[float] = [a / b for a, b in zip(times["again"], times["plain"])]
    return abs(added(times, "again", "plain")) + 2 * stdev(ratios) / math.sqrt(len(ratios))


def budget_figures(title: str, name: str, times: Times) -> Iterator[Figure]:
    for n in BUDGETS:
        yield Figure(f"{title} with `budget={n}%`, against no tracing",
                     added(times, f"budget{n}", "unpatched"), n / 100, "{:+.1%}",
                     f"{added(times, f'budget{n}', 'plain'):+.1%} against the plain build; "
                     f"noise {noise(times):.1%}{said(name, f'budget{n}')}")


def unpatched_figure(title: str, times: Times) -> Figure:
    return Figure(f"{title}, unpatched, against the plain build",
                  added(times, "unpatched", "plain"), noise(times), "{:+.1%}",
                  "the target is the noise between two runs of the plain build")
