"""What one annotated task costs: recorded, idle, and through Sled's collector."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BENCH, BUILD, CC, ITTAPI, SLEDTRACE, TESTSUITE
from harness import Figure, Rounds, count_instructions, in_parallel, remove, require, run

ROUNDS = 15
TASKS = 2_000_000
IDLE_TASKS = 100_000_000
TEXT_TASKS = 100_000
COUNTED_TASKS = 1_000_000
TO_FILE = {"SLED_OPTIONS": "mode=trace output=tasks.sled quiet=1"}
TO_COLLECTOR = TO_FILE | {"INTEL_LIBITTNOTIFY64": f"{BUILD}/lib/libsled-collector.so"}


def build() -> None:
    intel_client = ITTAPI / "lib/libittnotify.a"
    require(intel_client.exists(), f"needs {intel_client}; run .ci/setup test")
    # An idle loop is so short that where it falls in a cache line would decide the result.
    program = [CC, "-O2", "-falign-loops=64", "-pthread", str(BENCH / "annotations.c")]
    library = [CC, "-O2", "-shared", "-fPIC", f"-I{TESTSUITE}/support/include", str(BENCH / "line_collector.c")]
    sled = [f"-I{TESTSUITE.parent}/runtime/include", f"-L{BUILD}/lib", "-lsled"]
    in_parallel(run, [
        [CC, "-O2", "-pthread", BENCH / "calls.c", "-DFLOOR", "-o", "floor"],
        [*program, *sled, "-o", "sled-tasks"],
        [*program, "-DINTEL", f"-I{ITTAPI}/include", intel_client, "-ldl", "-o", "intel-tasks"],
        [*library, "-o", "buffered.so"],
        [*library, "-DAT_ONCE", "-o", "at-once.so"],
    ])


def recorded(program: str, settings: dict[str, str], read_back: bool = False) -> float:
    time = float(run([program, str(TASKS)], **settings))
    require(Path("tasks.sled").stat().st_size > TASKS, f"{program}: the trace is too small")
    if read_back:
        report = run([SLEDTRACE, "report", "--format=csv", "tasks.sled"])
        require(f",{TASKS}," in report, f"{program}: the trace lacks tasks:\n{report}")
    remove("tasks.sled")
    return time


def as_text(collector: str) -> float:
    time = float(run(["./intel-tasks", str(TEXT_TASKS)], INTEL_LIBITTNOTIFY64=collector))
    lines = Path("lines.txt").read_bytes().count(b"\n")
    remove("lines.txt")
    require(lines == 2 * TEXT_TASKS, f"{collector} wrote {lines} lines")
    return time


def idle(program: str) -> float:
    return float(run([program, str(IDLE_TASKS)]))


def idle_instructions(program: str) -> int:
    """Per task, the loop's own included. Start-up cancels out."""
    once, twice = (count_instructions([program, str(n * COUNTED_TASKS)]) for n in (1, 2))
    return round((twice - once) / COUNTED_TASKS)


def figures() -> Iterator[Figure]:
    build()
    recorded("./sled-tasks", TO_FILE, read_back=True)
    recorded("./intel-tasks", TO_COLLECTOR, read_back=True)
    rounds = Rounds(ROUNDS, {
        "file": partial(recorded, "./sled-tasks", TO_FILE),
        "floor": lambda: float(run(["./floor", str(TASKS), "1"])),
        "at once": partial(as_text, "./at-once.so"),
        "collector": partial(recorded, "./intel-tasks", TO_COLLECTOR),
        "buffered": partial(as_text, "./buffered.so"),
        "idle": partial(idle, "./sled-tasks"),
        "intel idle": partial(idle, "./intel-tasks"),
    })

    def ns(name: str) -> str:
        return f"{rounds.median(name):.{2 if 'idle' in name else 1}f} ns"

    yield Figure("Annotated task to a file, against two `rdtsc`",
                 rounds.ratio("file", "floor"), 2, "{:.2f}×",
                 f"Sled {ns('file')}; two `rdtsc` {ns('floor')}")
    yield Figure("Idle task, against Intel's client",
                 rounds.ratio("idle", "intel idle"), 1, "{:.2f}×",
                 f"Sled {ns('idle')}; Intel's client {ns('intel idle')}")
    yield Figure("Idle task: instructions", idle_instructions("./sled-tasks"),
                 idle_instructions("./intel-tasks"), "{:.0f}", "the target is Intel's client")
    yield Figure("Task to Sled's collector, against text lines written at once",
                 rounds.ratio("collector", "at once"), 0.1, "{:.3f}×",
                 f"Sled {ns('collector')}; text {ns('at once')}")
    yield Figure("Task to Sled's collector, against buffered text lines",
                 rounds.ratio("collector", "buffered"), 0.1, "{:.3f}×",
                 f"text {ns('buffered')}")
