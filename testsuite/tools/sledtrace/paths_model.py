"""Checks --hide and --through, among the other cuts, against a plain model on random traces.

The model goes through time one tick after another, and gives each to the path that is then open.
"""

import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field

FUNCTIONS = {"main": 1, "f": 2, "g": 3, "h": 4}
TASKS = {"load": 2, "save": 3}
CallPath = tuple[str, ...]


@dataclass(eq=False)
class Call:
    name: str
    start: int
    end: int = 0


@dataclass
class Tick:
    time: int
    calls: tuple[Call, ...]
    is_waiting: bool


@dataclass
class Cuts:
    hide: list[str]
    through: list[str]
    under: list[str] = field(default_factory=list)
    depth: int = 0
    start: int = 0
    end: int = 0

    def options(self) -> list[str]:
        values = {
            "hide": ",".join(self.hide),
            "through": ",".join(self.through),
            "under": ",".join(self.under),
            "depth": self.depth,
            "from": self.start and f"{self.start}ns",
            "to": self.end and f"{self.end}ns",
        }
        return [f"--{name}={value}" for name, value in values.items() if value]

    def kept(self, tick: Tick) -> list[Call]:
        names = [call.name for call in tick.calls]
        roots = [i for i, name in enumerate(names) if not self.under or name in self.under]
        if not roots or (self.through and not set(names) & set(self.through)):
            return []
        if tick.time < self.start or (self.end and tick.time >= self.end):
            return []
        return [call for call in tick.calls[roots[0] :] if call.name not in self.hide][
            : self.depth or None
        ]


def invent(chance: random.Random, has_tasks: bool) -> tuple[str, list[Tick]]:
    """A script for write-trace, in which tasks need not nest with calls, and its ticks."""
    words, ticks = ["waits", "events 1 1 0 0"], []
    stack: list[Call] = []
    now = step = 0
    while step < 150 or stack:
        step += 1
        passed = chance.randint(1, 5)
        waited = chance.choice([0, 0, chance.randint(1, passed)])
        ticks += [Tick(now + i, tuple(stack), i >= passed - waited) for i in range(passed)]
        now += passed
        if waited:
            words.append(f"off {now} {waited} 0")
        kind = TASKS if has_tasks and chance.random() < 0.3 else FUNCTIONS
        alike = [call for call in stack if call.name in kind]
        if step < 150 and chance.random() < 0.6 - len(stack) / 30:
            stack.append(Call(chance.choice(list(kind)), now))
            words.append(f"{'begin' if kind is TASKS else 'in'} {kind[stack[-1].name]} {now}")
        elif alike:
            alike[-1].end = now
            stack.remove(alike[-1])
            words.append(f"end 1 {now}" if kind is TASKS else f"out {kind[alike[-1].name]} {now}")
    return "\n".join([*words, f"ending 1 {now} 0\n"]), ticks


def as_profile(ticks: list[Tick]) -> str:
    calls: dict[CallPath, set[Call]] = defaultdict(set)
    own = Counter(tuple(call.name for call in tick.calls) for tick in ticks)
    for tick in ticks:
        if tick.calls:
            calls[tuple(call.name for call in tick.calls)].add(tick.calls[-1])
    numbers = {path: i for i, path in enumerate([(), *sorted(calls)])}
    lines = ["profile"]
    for path in sorted(calls):
        times = [call.end - call.start for call in calls[path]]
        lines.append(
            f"node {numbers[path]} {numbers[path[:-1]]} {FUNCTIONS[path[-1]]} {len(times)} "
            f"{sum(times)} {own[path]} {min(times)} {max(times)}"
        )
    return "\n".join([*lines, f"ending 1 {len(ticks)} 0\n"])


def sledtrace(*arguments: str) -> str:
    return subprocess.run(
        ["sledtrace", *arguments], check=True, capture_output=True, text=True
    ).stdout


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        sys.exit(f"{what}\n   got: {got}\nwanted: {wanted}")


def check(cuts: Cuts, ticks: list[Tick], trace: str, is_profile: bool) -> None:
    paths: Counter[str] = Counter()
    figures: dict[str, Counter[str]] = defaultdict(Counter)
    times: Counter[Call] = Counter()
    for tick in ticks:
        if kept := cuts.kept(tick):
            paths[";".join(call.name for call in kept)] += 1
            figures[kept[-1].name]["self_ns"] += 1
            times.update(kept)
            for name in {call.name for call in kept}:
                figures[name].update(total_ns=1, waiting_ns=int(tick.is_waiting))
    for call, time in times.items():
        figures[call.name]["calls"] += call.start >= cuts.start
        figures[call.name]["max_ns"] = max(figures[call.name]["max_ns"], time)
    columns = ["total_ns", "self_ns"]
    if not is_profile:
        columns += ["waiting_ns"] + ([] if cuts.start or cuts.end else ["calls", "max_ns"])
    elif not cuts.through:
        columns += ["calls"]
    arguments = [*cuts.options(), trace]
    rows = json.loads(sledtrace("report", "--format=json", *arguments))
    expect(
        f"report {arguments}",
        {row["function"]: [row[c] for c in columns] for row in rows if row["total_ns"]},
        {name: [sums[c] for c in columns] for name, sums in figures.items()},
    )
    folded = map(str.split, sledtrace("export", "--format=folded", *arguments).splitlines())
    expect(f"folded {arguments}", {path: int(ns) for path, ns in folded if int(ns)}, dict(paths))


def write(path: str, script: str) -> None:
    with open("head.txt", encoding="utf-8") as head, open(path, "wb") as trace:
        whole = (head.read() + script).encode()
        subprocess.run(["write-trace"], input=whole, stdout=trace, check=True)


def main() -> None:
    for seed in range(int(sys.argv[1])):
        chance = random.Random(seed)
        has_tasks = seed % 2 == 1
        script, ticks = invent(chance, has_tasks)
        names = [*FUNCTIONS, *(TASKS if has_tasks else [])]
        write(f"{seed}.sled", script)
        for _ in range(4):
            hide, through = (chance.sample(names, chance.randint(0, 2)) for _ in range(2))
            cuts = Cuts(hide, through)
            # These two judge a task by where it began, which the model does not know of.
            if not has_tasks:
                cuts.under = chance.sample(names, chance.choice([0, 0, 1]))
                cuts.depth = chance.choice([0, 0, 1, 2, 3])
                write(f"{seed}.profile", as_profile(ticks))
                check(cuts, ticks, f"{seed}.profile", True)
            check(cuts, ticks, f"{seed}.sled", False)
            cuts.start = chance.randrange(len(ticks) // 2)
            cuts.end = cuts.start + chance.randint(1, len(ticks) // 2)
            check(cuts, ticks, f"{seed}.sled", False)


main()
