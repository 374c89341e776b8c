"""Tracing in production: flight and profile modes, whole programs on a budget, and idle control."""

import math
import os
import re
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import calls
import duktape
from harness import BENCH, BUILD, CC, CLANG, ENVIRONMENT, SLEDTRACE, TESTSUITE, WITH_SLED, WITH_XRAY
from harness import Command, Figure, Rounds, count_instructions, in_parallel, remove, require, run

CALL_ROUNDS = 21
WATCHED_CALLS = 100_000  # these are slower
PROGRAM_ROUNDS = 5
SCRIPT_ROUNDS = 9
LEAST_SECONDS = 1.1  # of processor time, for a plain run of a whole program
SHORT_RUN, LONG_RUN = 1_000_000, 100_000_000  # calls; the short run fills the ring too
IDLE_SECONDS = 2
CROWD, CROWD_CALLS = 1200, 100_000  # threads, and the calls of each; they fill the shared space

EXAMPLES = TESTSUITE.parent / "docs/examples"
OUTPUT = "output=production.sled quiet=1"
FLIGHT = f"slow=never_called@1s {OUTPUT}"
WATCHED = f"slow=tiny@10s {OUTPUT}"
PROFILE = f"mode=profile {OUTPUT}"
BUDGET = f"mode=flight budget=5% {OUTPUT}"
BUILDS: dict[str, list[str]] = {"gcc": [], "sled": WITH_SLED}

# Takes the build and SLED_OPTIONS. Returns processor seconds, and what the work came to.
Workload = Callable[[str, str], tuple[float, str]]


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


def build_programs() -> None:
    """Duktape's objects may be left from the group `unpatched`."""
    tarballs = sorted(Path("/usr/src/binutils").glob("binutils-*.tar.xz"))
    require(bool(tarballs), "needs binutils-source, for its zlib; run .ci/setup test")
    in_parallel(run, [
        ["tar", "xf", tarballs[0], "--strip-components=1", "--wildcards", "*/zlib"],
        *(duktape.compile_command(CC, flags, f"duk-{name}.o")
          for name, flags in BUILDS.items() if not Path(f"duk-{name}.o").exists()),
    ])
    zlib = ["-DHAVE_UNISTD_H", "-Izlib", "zlib/test/minigzip.c",
            *(str(source) for source in sorted(Path("zlib").glob("*.c"))
              if source.stem not in ("example", "minigzip"))]
    host = [f"-I{duktape.SOURCE.parent}", f"{TESTSUITE}/real/duktape_host.c"]
    commands: list[Command] = [[CC, "-O2", "-pthread", EXAMPLES / "client.c", "-o", "client"]]
    for name, flags in BUILDS.items():
        commands += [
            [CC, "-O2", *flags, *zlib, "-o", f"zlib-{name}"],
            [CC, "-O2", *flags, *host, f"duk-{name}.o", "-lm", "-o", f"script-{name}"],
            [CC, "-O2", *flags, "-pthread", EXAMPLES / "server.c", "-o", f"server-{name}"],
        ]
    in_parallel(run, commands)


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
                 rounds.ratio("profile", "floor"), 1.6, "{:.2f}×",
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


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_script(build: str, options: str) -> tuple[float, str]:
    before = children_seconds()
    printed = run([f"./script-{build}", "script.js"], SLED_OPTIONS=options)
    return children_seconds() - before, printed


def run_zlib(build: str, options: str) -> tuple[float, str]:
    Path("text").hardlink_to("text.kept")  # minigzip deletes its input
    before = children_seconds()
    run([f"./zlib-{build}", "text"], SLED_OPTIONS=options)
    return children_seconds() - before, run(["cksum", "text.gz"])


@contextmanager
def serving(build: str, options: str) -> Iterator[tuple[int, str]]:
    """Gives the server's process id and port."""
    with subprocess.Popen([f"./server-{build}"], env=ENVIRONMENT | {"SLED_OPTIONS": options},
                          stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip() if server.stdout else ""
            require(port.isdigit(), "the server did not start")
            yield server.pid, port
            run(["./client", port, "0"])
            require(server.wait() == 0, "the server failed")
        finally:
            server.kill()


def run_server(requests: int, build: str, options: str) -> tuple[float, str]:
    with serving(build, options) as (_, port):
        printed = run(["./client", port, str(requests)])
        before = children_seconds()
    return children_seconds() - before, printed


def repeat_input(path: str, content: bytes, workload: Workload) -> None:
    """Writes the content often enough for the plain build to take LEAST_SECONDS."""
    Path(path).write_bytes(content * 2)
    Path(path).write_bytes(content * math.ceil(2 * LEAST_SECONDS / workload("gcc", "")[0]))


def budget_figure(name: str, plain: list[float], budget: list[float], results: set[str]) -> Figure:
    require(len(results) == 1, f"{name} gives different results when traced")
    require(sum(recorded_calls().values()) > 0, f"{name}'s trace holds no call")
    ratios = [a / b for a, b in zip(budget, plain)]
    return Figure(f"{name} with `budget=5%`, against the plain build",
                  median(ratios), 1.1, "{:.2f}×",
                  f"{median(plain):.2f} s plain; "
                  f"rounds from {min(ratios):.2f}× to {max(ratios):.2f}×")


def script_figure() -> Figure:
    """Both builds run at once on one core, so they take turns every few milliseconds."""
    core = str(max(os.sched_getaffinity(0)))
    create = os.O_WRONLY | os.O_CREAT
    order = [("gcc", ""), ("sled", BUDGET)]
    seconds: dict[str, list[float]] = {"gcc": [], "sled": []}
    results: set[str] = set()
    for _ in range(SCRIPT_ROUNDS):
        remove("production.sled*", "printed-*")
        started = {build: os.posix_spawnp(
            "taskset", ["taskset", "-c", core, f"./script-{build}", "script.js"],
            ENVIRONMENT | {"SLED_OPTIONS": options},
            file_actions=[(os.POSIX_SPAWN_OPEN, 1, f"printed-{build}", create, 0o600)])
            for build, options in order}
        ended = {build: os.wait4(pid, 0) for build, pid in started.items()}
        for build, (_, status, usage) in ended.items():
            require(status == 0, f"script-{build} failed")
            seconds[build].append(usage.ru_utime + usage.ru_stime)
            results.add(Path(f"printed-{build}").read_text())
        order.reverse()
    return budget_figure("Duktape", seconds["gcc"], seconds["sled"], results)


def figure_by_turns(name: str, workload: Workload, options: str) -> Figure:
    results: set[str] = set()

    def seconds(build: str, options: str) -> float:
        if options:
            remove("production.sled*")
        taken, result = workload(build, options)
        results.add(result)
        return taken

    rounds = Rounds(PROGRAM_ROUNDS, {"plain": partial(seconds, "gcc", ""),
                                     "budget": partial(seconds, "sled", options)})
    return budget_figure(name, rounds.samples["plain"], rounds.samples["budget"], results)


def budget_figures() -> Iterator[Figure]:
    repeat_input("script.js", (BENCH / "workload.js").read_bytes(), run_script)
    yield script_figure()
    repeat_input("text.kept", duktape.SOURCE.read_bytes(), run_zlib)
    yield figure_by_turns("zlib", run_zlib, BUDGET)
    requests = math.ceil(10_000 * LEAST_SECONDS / run_server(10_000, "gcc", "")[0])
    yield figure_by_turns("Threaded server", partial(run_server, requests),
                          f"{BUDGET} slow=handle_request@200ms")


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
    with serving("sled", "control=1") as (pid, _):
        run([BUILD / "bin/sledctl", str(pid), "status"])
        before = switches_once_asleep(pid)
        time.sleep(IDLE_SECONDS)
        woken = switches_once_asleep(pid) - before
    yield Figure("`control=1`, idle: wake-ups", woken, 0, "{:.0f}", f"in {IDLE_SECONDS} s")


def figures() -> Iterator[Figure]:
    build_calls()
    build_programs()
    yield from call_figures()
    yield from budget_figures()
    yield from idle_figures()
    yield growth_figure("flight", FLIGHT)
    yield growth_figure("profile", PROFILE)
    yield crowd_figure()
