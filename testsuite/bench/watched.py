"""What a call costs when an option names its function, with small arguments and with large ones."""

import json
from collections.abc import Iterator
from functools import partial

import calls
from harness import BENCH, CC, SLEDTRACE, WITH_SLED, Command, Figure, Rounds
from harness import in_parallel, remove, require, run

ROUNDS = 21
CALLS = 2_000_000
# The loop's last argument is 1, times the factor.
FACTORS = {"small": 1, "large": -0x61C8864680B583EB}
WAYS = {
    "`slow=`": "slow=tiny@10s",
    "`args=`": "mode=flight args=tiny",
    "`stuck=`": "stuck=tiny@10s",
    "`slow=`, with `budget=5% waits=1`,": "slow=tiny@10s budget=5% waits=1",
}


def call_ns(options: str, size: str, count: int = CALLS) -> float:
    remove("watched.sled*")
    return float(run([f"./watched-{size}", str(count), "1"],
                     SLED_OPTIONS=f"{options} output=watched.sled quiet=1"))


def check_recorded(options: str, size: str) -> None:
    count = 1000
    call_ns(options, size, count)
    slowest = json.loads(run([SLEDTRACE, "slowest", "--format=json", f"--top={count}", "tiny", "watched.sled"]))
    made = {turn * FACTORS[size] % 2**64 for turn in range(1, count + 1)}
    require({int(call["argument"], 0) % 2**64 for call in slowest} == made,
            f"{options}: the trace lacks some {size} arguments")


def figures() -> Iterator[Figure]:
    program: Command = [CC, "-O2", "-pthread", BENCH / "calls.c"]
    in_parallel(run, [[*program, "-DFLOOR", "-o", "floor"],
                      *([*program, *WITH_SLED, f"-DFACTOR={factor}L", "-o", f"watched-{size}"]
                        for size, factor in FACTORS.items())])
    for name, options in WAYS.items():
        for size in FACTORS:
            check_recorded(options, size)
        rounds = Rounds(ROUNDS, {"small": partial(call_ns, options, "small"),
                                 "floor": partial(calls.floor, 1),
                                 "large": partial(call_ns, options, "large")})
        worse = max(FACTORS, key=partial(rounds.ratio, base="floor"))
        yield Figure(f"Call of a function that {name} names, against two `rdtsc`",
                     rounds.ratio(worse, "floor"), 2, "{:.2f}×",
                     f"{rounds.median('small'):.1f} ns with small arguments and "
                     f"{rounds.median('large'):.1f} ns with large ones; "
                     f"two `rdtsc` {rounds.median('floor'):.1f} ns; {rounds.quietest(worse, 'floor')}")
    remove("watched.sled*")
