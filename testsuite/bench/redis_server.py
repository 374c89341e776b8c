"""Redis under redis-benchmark: the server's processor time for the same requests."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import contest
from contest import FIXED_ADDRESSES, Entrant, on_core
from harness import BUILD, ENVIRONMENT, SLEDTRACE, TESTSUITE, Figure, Rounds, remove, require, run

ROUNDS = 61
REQUESTS = 10_000  # each of SET and GET, in a round
TURNS, PIPELINE = 30, 16
RECIPE = "slow=call@1s budget=5% quiet=1"


def built(name: str = "redis") -> Path:
    """As `make check-real` builds it, and kept with that."""
    return Path(run([sys.executable, "-B", TESTSUITE / "real/server_builds.py", name]).strip())


@contextmanager
def serving(name: str, program: Path, options: str) -> Iterator[int]:
    command = [*on_core(0), *FIXED_ADDRESSES, str(program),
               "--port", "0", "--unixsocket", f"{name}.socket", "--save", ""]
    settings = {"SLED_OPTIONS": f"{options} output=redis-{name}.sled"} if options else {}
    with contest.messages("redis", name).open("w") as messages, \
         subprocess.Popen(command, env=ENVIRONMENT | settings, stdout=subprocess.DEVNULL,
                          stderr=messages) as server:
        try:
            while not Path(f"{name}.socket").exists():
                require(server.poll() is None, "Redis did not start")
                time.sleep(0.01)
            yield server.pid
        finally:
            server.terminate()


def processor_ns(pid: int) -> int:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads)


def send_requests(name: str, pipeline: int) -> None:
    run([*on_core(-1), "redis-benchmark", "-s", f"{name}.socket", "-q", "-t", "set,get",
         "-n", str(REQUESTS * pipeline), "-P", str(pipeline)])


def request_ns(name: str, pid: int, pipeline: int) -> float:
    before = processor_ns(pid)
    send_requests(name, pipeline)
    return (processor_ns(pid) - before) / (2 * REQUESTS * pipeline)


def compare(servers: Mapping[str, tuple[Path, str]], pipeline: int = 1) -> Rounds:
    """All the servers stay up, and take short turns."""
    remove("redis-*.sled*")
    with ExitStack() as stack:
        pids = {name: stack.enter_context(serving(name, *server)) for name, server in servers.items()}
        rounds = Rounds(ROUNDS, {name: partial(request_ns, name, pid, pipeline)
                                 for name, pid in pids.items()})
    return rounds


def waits_figure(program: Path) -> Figure:
    rounds = compare({"without": (program, RECIPE), "waits": (program, f"{RECIPE} waits=1"),
                      "again": (program, RECIPE)})
    report = run([SLEDTRACE, "report", "--format=csv", "redis-waits.sled"])
    require("\nepoll_wait," in report, "Redis's trace holds no epoll_wait")
    return Figure("Redis under redis-benchmark: added by `waits=1`",
                  rounds.ratio("waits", "without") - 1, 0.03, "{:+.1%}",
                  f"{rounds.median('without') / 1000:.1f} us a request without; a second server "
                  f"without {rounds.ratio('again', 'without') - 1:+.1%}{contest.said('redis', 'waits')}")


def stated_cost(pid: int) -> float | None:
    """The share by which `sledctl status` says that tracing adds to the time, if it does."""
    stated = re.search(r"tracing adds \w+ ([\d.]+)%", run([BUILD / "bin/sledctl", str(pid), "status"]))
    return float(stated[1]) / 100 if stated else None


def budget_figures(programs: Mapping[str, Path]) -> Iterator[Figure]:
    field = contest.entrants() | {"watched": Entrant("sled", "slow=call@1s budget=5% control=1")}
    remove("redis-*.sled*")
    with ExitStack() as stack:
        pids = {name: stack.enter_context(
                    serving(name, programs[entrant.build], entrant.options and f"{entrant.options} quiet=1"))
                for name, entrant in field.items()}
        times = contest.by_turns(partial(send_requests, pipeline=PIPELINE), pids, TURNS)
        stated = stated_cost(pids["watched"])
    for n in contest.BUDGETS:
        contest.require_calls(f"redis-budget{n}.sled")
    yield contest.unpatched_figure("Redis", times)
    yield from contest.budget_figures("Redis", "redis", times)
    yield Figure("Redis with `slow=call budget=5%`, against no tracing",
                 contest.added(times, "watched", "unpatched"), 0.05 if stated is None else None, "{:+.1%}",
                 ("`status` says nothing" if stated is None
                  else f"`status` says that the budget is exceeded, at {stated:.1%}")
                 + contest.said("redis", "watched"))


def figures() -> Iterator[Figure]:
    program = built()
    yield waits_figure(program)
    yield from budget_figures({"gcc": built("plain-redis"), "sled": program})
