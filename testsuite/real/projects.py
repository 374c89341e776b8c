"""zlib, googletest and binutils, built by their own build systems with only the flags changed."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import workshop
from workshop import PLUGIN, SLEDMAP, WITH_SLED, WORK, Results, require, run

# The cheapest level that has every kind of sled.
CHEAP = "-O1 -foptimize-sibling-calls"
Verdicts = dict[str, bool]
Settings = Mapping[str, str]


@dataclass(frozen=True)
class Project:
    name: str
    flags: str
    build: Callable[[Path, Settings, int], None]
    test: Callable[[Path, Settings], Verdicts]
    # Whether its tests leave by _exit, exec or a signal.
    dies: bool


def binutils_tarball() -> Path:
    return workshop.packaged("src/binutils/binutils-*.tar.xz", "binutils-source")


def zlib_source() -> Path:
    return workshop.unpacked("zlib", binutils_tarball(), ["zlib"]) / "zlib"


def googletest_source() -> Path:
    return workshop.packaged("src/googletest", "googletest")


def build_zlib(folder: Path, flags: Settings, jobs: int) -> None:
    # CMake renames a header of the source, so it gets a copy.
    run(["cp", "-ru", zlib_source(), "."], folder)
    run(["cmake", "zlib"], folder, None, **flags)
    run(["make", f"-j{jobs}"], folder)


def build_googletest(folder: Path, flags: Settings, jobs: int) -> None:
    choices = ["-Dgtest_build_tests=ON", "-DBUILD_GMOCK=OFF"]
    run(["cmake", *choices, googletest_source()], folder, None, **flags)
    run(["make", f"-j{jobs}"], folder)


def build_binutils(folder: Path, flags: Settings, jobs: int) -> None:
    source = workshop.unpacked("binutils", binutils_tarball())
    if not (folder / "Makefile").exists():
        run([source / "configure", "--disable-nls", "--disable-gprofng"], folder, None, **flags)
    run(["make", f"-j{jobs}", "all-binutils"], folder)


def run_ctest(folder: Path, settings: Settings) -> Verdicts:
    log = run(["sh", "-c", "ctest --timeout 900 || true"], folder, None, **settings)
    rows = re.findall(r"Test +#\d+: (\S+) [. ]*(\S+)", log)
    return {name: verdict == "Passed" for name, verdict in rows}


def run_dejagnu(folder: Path, settings: Settings) -> Verdicts:
    run(["runtest", "--version"], folder)
    summary = folder / "binutils/binutils.sum"
    summary.unlink(missing_ok=True)
    run(["sh", "-c", "make -C binutils check || true"], folder, None, **settings)
    require(summary.exists(), f"make check wrote no {summary}")
    verdicts: Verdicts = {}
    repeats: Counter[str] = Counter()
    for verdict, name in re.findall(r"(?m)^(PASS|FAIL|UNRESOLVED): (.*)", summary.read_text()):
        repeats[name] += 1
        verdicts[f"{name} #{repeats[name]}"] = verdict == "PASS"
    return verdicts


ZLIB = Project("zlib", "-O2", build_zlib, run_ctest, dies=False)
GOOGLETEST = Project("googletest", CHEAP, build_googletest, run_ctest, dies=True)
BINUTILS = Project("binutils", CHEAP, build_binutils, run_dejagnu, dies=False)


@cache
def built(project: Project, jobs: int, with_sled: bool = True) -> Path:
    """A build that was interrupted goes on, unless the plugin has changed."""
    flags = f"{project.flags} {WITH_SLED}" if with_sled else project.flags
    name = project.name if with_sled else f"{project.name}-plain"
    folder = workshop.folder_for(name, workshop.digest([PLUGIN] if with_sled else [], flags))
    project.build(folder, {"CFLAGS": flags, "CXXFLAGS": flags}, jobs)
    return folder


def judge(project: Project, jobs: int, verdicts: Verdicts) -> str:
    """Only a failure makes the plain build worth its time."""
    require(any(verdicts.values()), "no test passed")
    failed = sorted(name for name, passed in verdicts.items() if not passed)
    if not failed:
        return f"{len(verdicts)} tests passed"
    print(f"{project.name}: trying without the plugin: {', '.join(failed)}", flush=True)
    plain = project.test(built(project, jobs, with_sled=False), {})
    broken = [name for name in failed if plain.get(name, True)]
    require(not broken, f"these fail only with Sled: {', '.join(broken)}")
    return f"{len(verdicts) - len(failed)} tests passed, {len(failed)} fail without the plugin"


def test_unpatched(project: Project, jobs: int) -> str:
    return judge(project, jobs, project.test(built(project, jobs), {}))


def test_traced(project: Project, jobs: int) -> str:
    folder = workshop.emptied(WORK / "traces" / project.name)
    verdicts = project.test(built(project, jobs), workshop.tracing(folder / "{name}.{pid}.sled"))
    totals = judge(project, jobs, verdicts)
    traces = sorted(folder.iterdir())
    calls = workshop.traced_calls(*traces, allow=["--allow=unended"] if project.dies else [])
    workshop.emptied(folder)
    return f"{totals}; {calls.total()} calls in {len(traces)} sound traces"


def trace_objdump(jobs: int) -> str:
    """The new objdump disassembles the new `size`, with one call of its decoder for each line."""
    folder = built(BINUTILS, jobs) / "binutils"
    trace = workshop.emptied(WORK / "traces/objdump") / "objdump.sled"
    run([SLEDMAP, "--verify", "objdump"], folder)
    command = ["./objdump", "--disassemble", "--no-show-raw-insn", "size"]
    listing = run(command, folder)
    require(run(command, folder, None, **workshop.tracing(trace)) == listing, "its output differs")
    calls = workshop.traced_calls(trace)
    lines, decoded = len(re.findall(r"(?m)^ *[0-9a-f]+:\t", listing)), calls["print_insn_i386"]
    require(0 < lines == decoded, f"{lines} instructions, but {decoded} calls of print_insn_i386")
    trace.unlink()
    return f"{calls.total()} calls of {len(calls)} functions, for {lines} instructions"


def check(project: Project, jobs: int) -> Results:
    results = Results(project.name, Path(__file__))
    results.show("unpatched", partial(test_unpatched, project, jobs))
    results.show("traced", partial(test_traced, project, jobs))
    if project is BINUTILS:
        results.show("objdump at work", partial(trace_objdump, jobs))
    return results
