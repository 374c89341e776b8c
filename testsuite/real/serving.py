"""What the checks of running servers share: the server's life, its load, and attaching to it."""

import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

from workshop import BUILD, ENVIRONMENT, SLEDTRACE, Command, Failure, require, run

SLEDCTL = BUILD / "bin/sledctl"
PATIENCE = 30
MODES = ("mode=trace", "mode=flight", "mode=profile", "mode=flight budget=5%")
CYCLES = 40
SIGSETXID = 33


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        require(time.monotonic() < deadline, f"waited {PATIENCE} s for {what}")
        time.sleep(0.01)


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder that workers of another user can enter, but not write."""
    with tempfile.TemporaryDirectory(prefix="sled-real-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@contextmanager
def started(command: Command, folder: Path) -> Iterator[int]:
    """Yields the pid of a server that has no way to find Sled, and that must end well."""
    plain = {name: value for name, value in ENVIRONMENT.items() if name != "LD_LIBRARY_PATH"}
    with (folder / "output").open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=plain, stdin=subprocess.DEVNULL,
                                  stdout=output, stderr=output, start_new_session=True)
    try:
        yield server.pid
        server.terminate()
        require(server.wait(PATIENCE) == 0, f"the server ended with status {server.returncode}")
    except (Failure, OSError, subprocess.TimeoutExpired) as error:
        said = (folder / "output").read_text()[-1500:]
        raise Failure(f"{error}\nThe server's last words:\n{said}") from error
    finally:
        if server.returncode is None:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


class Load:
    """Repeats each job on a thread of its own until the block ends. A job's failure is raised."""

    def __init__(self, *jobs: Callable[[], object]) -> None:
        self.rounds = [0] * len(jobs)
        self.is_over = threading.Event()
        self.pool = ThreadPoolExecutor(len(jobs))
        self.clients = [self.pool.submit(self.repeat, *numbered) for numbered in enumerate(jobs)]

    def repeat(self, number: int, job: Callable[[], object]) -> None:
        while not self.is_over.is_set():
            job()
            self.rounds[number] += 1

    def go_on(self) -> None:
        """Returns once every job has made a whole round that began after this call."""
        before = list(self.rounds)
        wait_until(lambda: any(client.done() for client in self.clients)
                   or all(now > then + 1 for now, then in zip(self.rounds, before)), "the load")

    def __enter__(self) -> "Load":
        self.go_on()
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over.set()
        self.pool.shutdown()
        for client in self.clients:
            client.result()


def sledctl(pid: int, folder: Path, *words: str) -> list[Path]:
    """Returns the files that the command names."""
    return [Path(line) for line in run([SLEDCTL, str(pid), *words], folder, PATIENCE).splitlines()]


def children(pid: int) -> list[int]:
    return sorted(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def program_code(pid: int) -> bytes:
    program = os.readlink(f"/proc/{pid}/exe")
    code = b""
    with open(f"/proc/{pid}/mem", "rb") as memory:
        for words in map(str.split, Path(f"/proc/{pid}/maps").read_text().splitlines()):
            if words[-1] == program and "x" in words[1]:
                low, high = (int(address, 16) for address in words[0].split("-"))
                code += os.pread(memory.fileno(), high - low, low)
    return code


def thread_names(pid: int) -> list[str]:
    """jemalloc's count as one: it starts more of its own when any new thread allocates."""
    names = [name.read_text().strip() for name in Path(f"/proc/{pid}/task").glob("*/comm")]
    own = [name for name in names if name == "jemalloc_bg_thd"]
    return sorted([name for name in names if name not in own] + own[:1])


def signal_settings(pid: int) -> list[int]:
    """Leaves out glibc's own signal, which it handles from the first pthread_create on."""
    status = Path(f"/proc/{pid}/status").read_text()
    masks = re.findall(r"(?m)^Sig(?:Ign|Cgt):\t(\w+)", status)
    return [int(mask, 16) & ~(1 << (SIGSETXID - 1)) for mask in masks]


def open_files(pid: int) -> list[str]:
    """Sockets are left out, since clients come and go."""
    targets = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    return sorted(target for target in targets if not target.startswith("socket:"))


@contextmanager
def left_as_found(pids: Sequence[int]) -> Iterator[None]:
    views = (program_code, thread_names, signal_settings, open_files)
    before = {(view, pid): view(pid) for view in views for pid in pids}
    yield
    for (view, pid), earlier in before.items():
        now = view(pid)
        require(now == earlier, f"{view.__name__} of {pid}: {earlier!r:.400} became {now!r:.400}")


def attach_repeatedly(pid: int, folder: Path, load: Load, allow: Sequence[str] = ()) -> None:
    """Starts and stops in each mode in turn. `allow` is for the traces of children."""
    for mode in islice(cycle(MODES), CYCLES):
        own, *_ = sledctl(pid, folder, "start", *mode.split(), "output=cycle.sled")
        load.go_on()
        sledctl(pid, folder, "stop")
        traces = sorted(folder.glob("cycle.sled*"))
        # A trace says that it is incomplete once the budget has dropped a function.
        dropped = ["--allow=incomplete"] if "budget" in mode else []
        run([SLEDTRACE, "info", "--check", *dropped, own], folder)
        run([SLEDTRACE, "info", "--check", *(dropped or allow), *traces], folder)
        for trace in traces:
            trace.unlink()


def require_paths_from_main(folder: Path, function: str, callers: str) -> None:
    """The server had entered these callers long before `record` attached."""
    traces = folder.glob("recorded.sled*")
    folded = run([SLEDTRACE, "export", "--format=folded", "--weight=calls", *traces], folder)
    paths = [path for path in folded.splitlines() if f";{function} " in path]
    require(paths, f"no path ends in {function}")
    for path in paths:
        require(path.startswith(f"main;{callers};"), f"not under main;{callers}: {path}")


def record(pid: int, folder: Path) -> str:
    """Returns the report of the functions with the most time, which goes to standard error."""
    command = [str(SLEDTRACE), "record", "-p", str(pid), "--duration=500ms", "output=recorded.sled"]
    report = run(["sh", "-c", '"$@" 2>&1', "sh", *command], folder, PATIENCE)
    run([SLEDTRACE, "info", "--check", *folder.glob("recorded.sled*")], folder)
    return report
