"""What the parts share: the build under test, unpacked sources, and results kept between runs."""

import csv
import hashlib
import json
import os
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTSUITE = HERE.parent
BUILD = Path(os.environ["SLED_BUILD"])
WORK = Path(os.environ.get("REAL_WORK") or BUILD / "real").resolve()
CC = os.environ.get("CC", "gcc")
CXX = os.environ.get("CXX", "g++")
# Set where programs run under emulation.
TARGET = os.environ.get("SLED_TARGET", "")
ARCH = TARGET.split("-")[0] or os.uname().machine
OBJDUMP, NM = (f"{TARGET}-{tool}" if TARGET else tool for tool in ("objdump", "nm"))
PLUGIN = BUILD / "lib/sled.so"
RUNTIME = BUILD / "lib/libsled.so.1"
SLEDMAP = BUILD / "bin/sledmap"
SLEDTRACE = BUILD / "bin/sledtrace"
WITH_SLED = f"-fplugin={PLUGIN}"
COLLECTOR_SOURCES = (TESTSUITE / "support/collectors/strict_collector.c", HERE / "own_strings.c")

UNWANTED = ("SLED_OPTIONS", "INTEL_", "STRICT_", "GTEST_", "MAKEFLAGS", "MFLAGS", "MAKELEVEL")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(UNWANTED)}
ENVIRONMENT |= {"LD_LIBRARY_PATH": str(BUILD / "lib"), "LC_ALL": "C", "CC": CC, "CXX": CXX}

Command = Sequence[str | Path]


class Failure(Exception):
    """A check failed. The text says how."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Failure(problem)


def run(command: Command, folder: Path, limit: float | None = None, **settings: str) -> str:
    """Returns the standard output of a command that must succeed within `limit` seconds."""
    words = [str(word) for word in command]
    shown = shlex.join([f"{name}={value}" for name, value in settings.items()] + words)
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env=ENVIRONMENT | settings,
            timeout=limit,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="latin-1",
        )
    except FileNotFoundError as error:
        raise SystemExit(f"check-real: needs {words[0]}; run .ci/setup test") from error
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{shown}: still running after {limit} s") from error
    ending = done.stdout[-1500:] + done.stderr[-1500:]
    require(done.returncode == 0, f"{shown}: status {done.returncode}\n{ending}".strip())
    return done.stdout


def packaged(pattern: str, package: str) -> Path:
    """The file under /usr that a Debian package installs."""
    for path in Path("/usr").glob(pattern):
        return path
    raise SystemExit(f"check-real: needs /usr/{pattern}; install {package}")


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def digest(files: Iterable[Path], *words: str) -> str:
    """Changes whenever one of the files or words does, or the compiler."""
    state = hashlib.sha256(repr((run([CC, "--version"], HERE), words)).encode())
    for file in files:
        state.update(file.read_bytes())
    return state.hexdigest()[:16]


def folder_for(name: str, key: str) -> Path:
    """A folder whose contents last for as long as the key stays the same."""
    folder = WORK / name
    if not (folder / f".{key}").exists():
        (emptied(folder) / f".{key}").touch()
    return folder


def unpacked(name: str, tarball: Path, members: Sequence[str] = ()) -> Path:
    """Unpacks these members of the tarball's top folder, or all of them, once."""
    folder = folder_for(f"sources/{name}", digest([tarball], *members))
    if not (folder / ".complete").exists():
        patterns = [f"*/{member}" for member in members]
        run(["tar", "xf", tarball, "--strip-components=1", "--wildcards", *patterns], folder)
        (folder / ".complete").touch()
    return folder


@cache
def strict_collector() -> Path:
    library = folder_for("collector", digest(COLLECTOR_SOURCES)) / "strict.so"
    if not library.exists():
        flags = ["-O2", "-fno-builtin", "-shared", "-fPIC", "-Wl,-z,nodelete,-z,now"]
        run([CC, *flags, f"-I{TESTSUITE}/support/include", *COLLECTOR_SOURCES, "-o", library], HERE)
    return library


def tracing(output: Path, options: str = "") -> Mapping[str, str]:
    return {"SLED_OPTIONS": f"mode=trace quiet=1 output='{output}' {options}"}


def traced_calls(*traces: Path, allow: Sequence[str] = ()) -> Counter[str]:
    """Each function's calls in traces that must be sound, and not empty."""
    require(traces, "no trace was written")
    run([SLEDTRACE, "info", "--check", *allow, *traces], HERE)
    calls: Counter[str] = Counter()
    report = run([SLEDTRACE, "report", "--format=csv", *traces], HERE)
    for name, count, *_ in list(csv.reader(report.splitlines()))[1:]:
        calls[name] += int(count)
    require(calls, f"{traces[0]}: holds no call")
    return calls


class Results:
    """One part's results. A check that passed is not repeated until Sled, the compiler, the
    part's script or its other `inputs` change; one that failed always is."""

    def __init__(self, part: str, *inputs: Path) -> None:
        under_test = [PLUGIN, RUNTIME, SLEDMAP, SLEDTRACE, *COLLECTOR_SOURCES, Path(__file__)]
        self.part = part
        self.file = folder_for(f"results/{part}", digest([*under_test, *inputs])) / "passed.jsonl"
        self.file.touch()
        self.kept: dict[str, str] = dict(map(json.loads, self.file.read_text().splitlines()))
        self.reused = 0
        self.failures = 0

    def check(self, name: str, job: Callable[[], str]) -> str:
        """Returns what the job returns, or `FAILED`."""
        if name in self.kept:
            self.reused += 1
            return self.kept[name]
        try:
            outcome = job()
        except Failure as failure:
            self.failures += 1
            print(f"FAILED {self.part}: {name}: {failure}", flush=True)
            return "FAILED"
        with self.file.open("a") as file:
            file.write(json.dumps([name, outcome]) + "\n")
        return outcome

    def show(self, name: str, job: Callable[[], str]) -> None:
        print(f"{self.part}: {name}: {self.check(name, job)}", flush=True)
