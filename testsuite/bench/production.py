"""Tracing in production: flight and profile modes, and idle control."""

import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import budgets
import calls
from contest import Entrant
from harness import BENCH, BUILD, CC, CLANG, SLEDTRACE, TESTSUITE, WITH_SLED, WITH_XRAY
from harness import Command, Figure, Rounds, count_instructions, in_parallel, remove, require, run

CALL_ROUNDS = 21
WATCHED_CALLS = 100_000  # these are slower
SHORT_RUN, LONG_RUN = 1_000_000, 100_000_000  # calls; the short run fills the ring too
IDLE_SECONDS = 2
CROWD, CROWD_CALLS = 1200, 100_000  # threads, and the calls of each; they fill the shared space

OUTPUT = "output=production.sled quiet=1"
FLIGHT = f"slow=never_called@1s {OUTPUT}"
WATCHED = f"slow=tiny@10s {OUTPUT}"
PROFILE = f"mode=profile {OUTPUT}"


def build_calls() -> None:
    program: Command = ["-O2", "-pthread", BENCH / "calls.c"]
    extended = [*program, BENCH / "production.c"]
    in_parallel(run, [
        [CC, *program, "-DFLOOR", "-o", "floor"],
        [CC, *program, "-pg", "-o", "uftrace"],
        [CC, *extended, *WITH_SLED, "-o", "recorded"],
        [CC, *extended, *WITH_SLED, "-DIN_TURN", "-o", "in-turn"],
        [CLANG, *extended, *WITH_XRAY, "-DXRAY_FLIGHT", "-o", "xray-flight"],
    ])


def call_loop(options: str, count: int = calls.CALLS,
              program: str = "./recorded") -> tuple[float, int, int]:
    """Nanoseconds a call, and the bytes of peak memory and of the file, which stays."""
    remove("production.sled*")
    nanoseconds, kibibytes = run([program, str(count), "1"], SLED_OPTIONS=options).split()
    return float(nanoseconds), int(kibibytes) * 1024, Path("production.sled").stat().st_size


def recorded_calls(trace: str = "production.sled") -> dict[str, int]:
    rows = run([SLEDTRACE, "report", "--format=csv", trace]).splitlines()[1:]
    return {row.split(",")[0]: int(row.split(",")[1]) for row in rows}


def xray_flight() -> float:
    nanoseconds = float(run(["./xray-flight", str(calls.UFTRACE_CALLS), "1"]).split()[0])
    size = sum(log.stat().st_size for log in Path().glob("xray-log.*"))
    remove("xray-log.*")
    require(size > 100_000, "XRay's flight recorder saved too little")
    return nanoseconds


def call_figures() -> Iterator[Figure]:
    checks = [(FLIGHT, calls.CALLS, 100_000), (WATCHED, WATCHED_CALLS, WATCHED_CALLS // 2),
              (PROFILE, calls.CALLS, calls.CALLS)]
    for options, made, least in checks:
        call_loop(options, made)
        require(least <= recorded_calls().get("tiny", 0) <= made, f"{options}: lacks calls")
    rounds = Rounds(CALL_ROUNDS, {
        "watched": lambda: call_loop(WATCHED, WATCHED_CALLS)[0],
        "flight": lambda: call_loop(FLIGHT)[0],
        "floor": partial(calls.floor, 1),
        "profile": lambda: call_loop(PROFILE)[0],
        "in turn": lambda: call_loop(PROFILE, program="./in-turn")[0],
        "xray": xray_flight,
        "uftrace": partial(calls.uftrace, 1),
    })
    ns = {name: f"{rounds.median(name):.1f} ns" for name in rounds.samples}
    yield Figure("Call in flight mode, trigger armed, against two `rdtsc`",
                 rounds.ratio("flight", "floor"), 1.25, "{:.2f}×",
                 f"Sled {ns['flight']}, or {ns['watched']} for the watched function; "
                 f"two `rdtsc` {ns['floor']}; XRay's flight recorder {ns['xray']}; "
                 f"{rounds.quietest('flight', 'floor')}")
    yield Figure("Call in profile mode, against two `rdtsc`",
                 rounds.ratio("profile", "floor"), 1.5, "{:.2f}×",
                 f"Sled {ns['profile']}, or {ns['in turn']} for two functions in turn; "
                 f"uftrace {ns['uftrace']}; "
                 f"{rounds.quietest('profile', 'floor')}")


def growth_figure(mode: str, options: str) -> Figure:
    _, short_memory, short_file = call_loop(options, SHORT_RUN)
    _, long_memory, long_file = call_loop(options, LONG_RUN)
    return Figure(f"Memory and file in {mode} mode, with {LONG_RUN // SHORT_RUN} times the calls",
                  (long_memory + long_file) / (short_memory + short_file), 1.1, "{:.2f}×",
                  f"memory {short_memory >> 10} to {long_memory >> 10} KiB; "
                  f"file {short_file >> 10} to {long_file >> 10} KiB")


def crowd_figure() -> Figure:
    run([CC, "-O2", "-pthread", "-rdynamic", "-D_GNU_SOURCE", *WITH_SLED,
         f"-I{TESTSUITE}/support/include", f"-I{TESTSUITE.parent}/runtime/include",
         TESTSUITE / "runtime/recorder/crowds.c", f"-L{BUILD}/lib", "-lsled", "-o", "crowds"])

    def peak_mb(options: str, **settings: str) -> float:
        return int(run(["./crowds", "crowd"], SLED_OPTIONS=options, COUNT=str(CROWD),
                       CALLS=str(CROWD_CALLS), **settings).split()[0]) * 1024 / 1e6

    remove("production.sled*")
    traced = peak_mb(f"mode=flight {OUTPUT}", SNAPSHOT="1")
    require(recorded_calls("production.sled.snap1").get("last_call") == CROWD,
            "some threads' last calls are missing")
    return Figure(f"Peak memory in flight mode, with {CROWD:,} busy threads", traced, 256,
                  "{:.0f} MB", f"untraced {peak_mb(''):.0f} MB; "
                  f"file {Path('production.sled').stat().st_size / 1e6:.0f} MB")


def switches_once_asleep(pid: int) -> int:
    """The context switches of all of a process's threads so far."""
    while True:
        texts = [status.read_text() for status in Path(f"/proc/{pid}/task").glob("*/status")]
        require(not any("State:\tZ" in text for text in texts), "the idle server has ended")
        if all("State:\tS" in text for text in texts):
            return sum(int(count) for count in re.findall(r"ctxt_switches:\s*(\d+)", "".join(texts)))
        time.sleep(0.05)


def instructions_per_call(options: str) -> float:
    """Two lengths of run, so that start-up cancels."""
    few, many = in_parallel(count_instructions, [
        ["env", f"SLED_OPTIONS={options}", "./recorded", str(count), "1"]
        for count in (SHORT_RUN, 2 * SHORT_RUN)])
    return (many - few) / SHORT_RUN


def idle_figures() -> Iterator[Figure]:
    unset, idle = instructions_per_call(""), instructions_per_call("control=1")
    yield Figure("`control=1`, idle: instructions added to a call", round(idle - unset, 1) + 0.0, 0,
                 "{:.1f}", f"{unset:.1f} a call with `SLED_OPTIONS` unset")
    with budgets.serving("idle", Entrant("sled", "control=1")) as (pid, _):
        run([BUILD / "bin/sledctl", str(pid), "status"])
        before = switches_once_asleep(pid)
        time.sleep(IDLE_SECONDS)
        woken = switches_once_asleep(pid) - before
    yield Figure("`control=1`, idle: wake-ups", woken, 0, "{:.0f}", f"in {IDLE_SECONDS} s")


def figures() -> Iterator[Figure]:
    build_calls()
    budgets.build_server()
    yield from call_figures()
    yield from idle_figures()
    yield growth_figure("flight", FLIGHT)
    yield growth_figure("profile", PROFILE)
    yield crowd_figure()
