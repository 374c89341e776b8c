"""Whole programs under budget=1%, 2% and 5%."""

import math
import os
import resource
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import contest
import duktape
from contest import FIXED_ADDRESSES, Entrant, Times
from harness import BENCH, CC, TESTSUITE, WITH_SLED
from harness import Command, Figure, in_parallel, require, run

ROUNDS = 4
SECONDS = 1.5  # of processor time, for a plain run
TURNS, TURN_REQUESTS = 200, 400  # about as long
EXAMPLES = TESTSUITE.parent / "docs/examples"
BUILDS: dict[str, list[str]] = {"gcc": [], "sled": WITH_SLED}
CXX = os.environ.get("CXX", "g++")


@dataclass(frozen=True)
class Program:
    title: str
    name: str
    trial_size: int  # enough work to be timed roughly
    command: Callable[[str, int], Command]  # from the build and the size
    shows_unpatched: bool = False


def flat(threads: int, generations: int) -> Callable[[str, int], Command]:
    return lambda build, size: [f"./flat-{build}", str(size), str(threads), str(generations)]


def repeated(source: Path, size: int) -> Path:
    path = Path(f"{size}-{source.name}")
    if not path.exists():
        path.write_bytes(source.read_bytes() * size)
    return path


PROGRAMS = [
    Program("Duktape", "script", 4,
            lambda build, size: [f"./script-{build}", repeated(BENCH / "workload.js", size)]),
    Program("zlib", "zlib", 2,
            lambda build, size: [f"./zlib-{build}", "-c", repeated(duktape.SOURCE, size)]),
    Program("C++ templates", "templates", 400,
            lambda build, size: [f"./templates-{build}", str(size)], shows_unpatched=True),
    Program("3,000 evenly called functions", "flat", 20_000, flat(1, 1)),
    Program("The same in 32 threads", "threads", 20_000, flat(32, 1)),
    Program("The same in 2,000 short-lived threads", "brief", 40_000, flat(4, 500)),
]


def build_server() -> None:
    in_parallel(run, [[CC, "-O2", "-pthread", EXAMPLES / "client.c", "-o", "client"],
                      *([CC, "-O2", *flags, "-pthread", str(EXAMPLES / "server.c"), "-o", f"server-{name}"]
                        for name, flags in BUILDS.items())])


def build_programs() -> None:
    tarballs = sorted(Path("/usr/src/binutils").glob("binutils-*.tar.xz"))
    require(bool(tarballs), "needs binutils-source, for its zlib; run .ci/setup test")
    run(["tar", "xf", tarballs[0], "--strip-components=1", "--wildcards", "*/zlib"])
    zlib = ["-DHAVE_UNISTD_H", "-Izlib", "zlib/test/minigzip.c",
            *(str(source) for source in sorted(Path("zlib").glob("*.c"))
              if source.stem not in ("example", "minigzip"))]
    commands: list[Command] = []
    for name, flags in BUILDS.items():
        commands += [
            [CC, "-O2", *flags, *zlib, "-o", f"zlib-{name}"],
            [CC, "-O2", *flags, "-pthread", BENCH / "flat.c", "-o", f"flat-{name}"],
            [CXX, "-O2", "-std=c++17", *flags, BENCH / "templates.cc", "-o", f"templates-{name}"],
        ]
    in_parallel(run, commands)
    duktape.build_hosts({name: (flags, []) for name, flags in BUILDS.items()})


def size_for(program: Program) -> int:
    """Call while nothing else is running."""
    command = [str(word) for word in program.command("gcc", program.trial_size)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    require(subprocess.call(command, stdout=subprocess.DEVNULL) == 0, f"{program.name} failed")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return math.ceil(program.trial_size * SECONDS / seconds)


def measure(program: Program, size: int, core: int) -> Times:
    return contest.at_once(program.name, lambda build: [*FIXED_ADDRESSES, *program.command(build, size)],
                           contest.entrants(), ROUNDS, core)


def program_figures() -> Iterator[Figure]:
    """Two programs are measured at a time, each on a core of its own."""
    sizes = [size_for(program) for program in PROGRAMS]
    with ThreadPoolExecutor(1) as even, ThreadPoolExecutor(1) as odd:
        pending = [(even, odd)[i % 2].submit(measure, program, sizes[i], i % 2)
                   for i, program in enumerate(PROGRAMS)]
        for program, times in zip(PROGRAMS, pending):
            if program.shows_unpatched:
                yield contest.unpatched_figure(program.title, times.result())
            yield from contest.budget_figures(program.title, program.name, times.result())


@contextmanager
def serving(name: str, entrant: Entrant) -> Iterator[tuple[int, str]]:
    """Gives the server's process id and port."""
    command = [*contest.on_core(0), *FIXED_ADDRESSES, f"./server-{entrant.build}"]
    with contest.messages("server", name).open("w") as messages, \
         subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages,
                          env=entrant.environment(f"server.{name}.sled"), text=True) as server:
        try:
            port = server.stdout.readline().strip() if server.stdout else ""
            require(port.isdigit(), "the server did not start")
            yield server.pid, port
            run(["./client", port, "0"])
            require(server.wait() == 0, "the server failed")
        finally:
            server.kill()


def server_figures() -> Iterator[Figure]:
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(name, entrant))
                   for name, entrant in contest.entrants("slow=handle_request@1s").items()}
        times = contest.by_turns(
            lambda name: run([*contest.on_core(-1), "./client", servers[name][1], str(TURN_REQUESTS)]),
            {name: pid for name, (pid, _) in servers.items()}, TURNS)
    for n in contest.BUDGETS:
        contest.require_calls(f"server.budget{n}.sled")
    yield from contest.budget_figures("Threaded server", "server", times)


def figures() -> Iterator[Figure]:
    build_programs()
    build_server()
    yield from program_figures()
    yield from server_figures()
