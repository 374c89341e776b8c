"""What one call of a tiny function costs: to a file, to an ITT collector, and in two threads."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BENCH, BUILD, CC, CLANG, ITTAPI, SLEDTRACE, TESTSUITE, WITH_SLED, WITH_XRAY
from harness import Figure, Rounds, in_parallel, remove, require, run

ROUNDS = 15
CALLS = 4_000_000
UFTRACE_CALLS = 1_000_000  # the peers are slower, and write more
XRAY_CALLS = 100_000
HANDLER_CALLS = 1_000_000
TO_FILE = "mode=trace output=calls.sled quiet=1"
UFTRACE = ["uftrace", "record", "--no-libcall", "--no-event", "./uftrace"]


def build() -> None:
    intel_client = ITTAPI / "lib/libittnotify.a"
    require(intel_client.exists(), f"needs {intel_client}; run .ci/setup test")
    common = ["-O2", "-pthread", f"-I{TESTSUITE}/support/include"]
    program = [*common, str(BENCH / "calls.c")]
    library = [*common, "-shared", "-fPIC"]
    handler = [*common, str(BENCH / "handler.c"), *WITH_SLED, f"-I{TESTSUITE.parent}/runtime/include",
               f"-L{BUILD}/lib", "-lsled"]
    hooks = [f"-I{ITTAPI}/include", f"{TESTSUITE}/support/collectors/intel_hooks.c", str(intel_client), "-ldl"]
    in_parallel(run, [
        [CC, *program, "-DFLOOR", "-o", "floor"],
        [CC, *program, *WITH_SLED, "-o", "sled"],
        [CC, *program, "-pg", "-o", "uftrace"],
        [CC, *program, "-finstrument-functions", "-rdynamic", *hooks, "-o", "intel"],
        [CLANG, *program, *WITH_XRAY, "-o", "xray"],
        [CC, *library, BENCH / "empty_collector.c", "-o", "empty.so"],
        [CC, *library, BENCH / "empty_collector.c", "-DOPAQUE", "-o", "opaque.so"],
        [CC, *handler, "-o", "handler"],
        [CC, *handler, "-DWITHOUT_SLEDS", "-o", "plain-handler"],
        [CC, *library, TESTSUITE / "support/collectors/strict_collector.c", "-o", "strict.so"],
    ])


def floor(threads: int) -> float:
    return float(run(["./floor", str(CALLS), str(threads)]))


def sled_to_file(threads: int) -> float:
    time = float(run(["./sled", str(CALLS), str(threads)], SLED_OPTIONS=TO_FILE))
    size = Path("calls.sled").stat().st_size
    remove("calls.sled")
    require(size > CALLS * threads, "Sled's trace is too small to hold the calls")
    return time


def to_collector(program: str, collector: str = "./empty.so") -> float:
    command = [program, str(CALLS), "1"]
    return float(run(command, SLED_OPTIONS="mode=itt quiet=1", INTEL_LIBITTNOTIFY64=collector))


def to_handler(program: str) -> float:
    return float(run([program, str(HANDLER_CALLS)]))


def uftrace(threads: int) -> float:
    time = float(run([*UFTRACE, str(UFTRACE_CALLS), str(threads)]))
    shutil.rmtree("uftrace.data")
    return time


def xray() -> float:
    time = float(run(
        ["./xray", str(XRAY_CALLS), "1"],
        XRAY_OPTIONS="patch_premain=true xray_mode=xray-basic",
        XRAY_BASIC_OPTIONS="func_duration_threshold_us=0",
    ))
    size = sum(log.stat().st_size for log in Path().glob("xray-log.*"))
    remove("xray-log.*")
    require(size > XRAY_CALLS, "XRay's log is too small to hold the calls")
    return time


def check_collector_gets_every_call(program: str) -> None:
    to_collector(program, "./strict.so")
    seen = "".join(report.read_text() for report in Path().glob("collected.*"))
    remove("collected.*")
    require(seen == f"tiny {CALLS}\n", f"{program} sent the collector '{seen}'")


def bytes_per_call() -> Figure:
    """Also checks that both tracers record every call."""
    run(["./sled", str(CALLS), "1"], SLED_OPTIONS=TO_FILE)
    report = run([SLEDTRACE, "report", "--format=csv", "calls.sled"])
    require(f"\ntiny,{CALLS}," in report, f"Sled's trace lacks calls:\n{report}")
    ours = Path("calls.sled").stat().st_size / CALLS
    remove("calls.sled")

    run([*UFTRACE, str(UFTRACE_CALLS), "1"])
    report = run(["uftrace", "report", "--no-pager"])
    require(f"{UFTRACE_CALLS}  tiny" in report, f"uftrace's trace lacks calls:\n{report}")
    theirs = sum(part.stat().st_size for part in Path("uftrace.data").iterdir()) / UFTRACE_CALLS
    shutil.rmtree("uftrace.data")
    return Figure("Call to a file: bytes", ours, 17, "{:.1f}", f"uftrace {theirs:.1f}")


def figures() -> Iterator[Figure]:
    build()
    check_collector_gets_every_call("./sled")
    check_collector_gets_every_call("./intel")
    size = bytes_per_call()
    rounds = Rounds(ROUNDS, {
        "intel": partial(to_collector, "./intel"),
        "itt": partial(to_collector, "./sled"),
        "opaque": partial(to_collector, "./sled", "./opaque.so"),
        "handler": partial(to_handler, "./handler"),
        "plain handler": partial(to_handler, "./plain-handler"),
        "floor, two": partial(floor, 2),
        "floor": partial(floor, 1),
        "file": partial(sled_to_file, 1),
        "file, two": partial(sled_to_file, 2),
        "uftrace": partial(uftrace, 1),
        "uftrace, two": partial(uftrace, 2),
        "xray": xray,
    })

    def ns(name: str) -> str:
        return f"{rounds.median(name):.1f} ns"

    yield Figure("Call to a file, against two `rdtsc`",
                 rounds.ratio("file", "floor"), 1.5, "{:.2f}×",
                 f"Sled {ns('file')}; two `rdtsc` {ns('floor')}; "
                 f"{rounds.quietest('file', 'floor')}")
    yield Figure("Call to a file, against uftrace",
                 rounds.ratio("file", "uftrace"), 1 / 3, "{:.2f}×",
                 f"uftrace {ns('uftrace')}; XRay's basic log {ns('xray')}")
    yield size
    yield Figure("Call to an empty ITT collector, against `-finstrument-functions` with Intel's client",
                 rounds.ratio("itt", "intel"), 2, "{:.2f}×",
                 f"Sled {ns('itt')}; Intel's client {ns('intel')}; {rounds.quietest('itt', 'intel')}")
    yield Figure("The same, if cancellation must be disabled at each call",
                 rounds.ratio("opaque", "intel"), None, "{:.2f}×", f"Sled {ns('opaque')}")
    yield Figure("Call to the program's handler, with sleds in it against without",
                 rounds.ratio("handler", "plain handler"), 2, "{:.2f}×",
                 f"with {ns('handler')}; without {ns('plain handler')}")
    yield Figure("Slower of two threads, against one alone",
                 rounds.ratio("file, two", "file") - 1, 0.15, "{:+.1%}",
                 f"uftrace {rounds.ratio('uftrace, two', 'uftrace') - 1:+.1%}; "
                 f"two `rdtsc` {rounds.ratio('floor, two', 'floor') - 1:+.1%}")
