"""Compiles Duktape, the real program of several groups."""

from collections.abc import Mapping
from pathlib import Path

from harness import CC, TESTSUITE, Command, in_parallel, require, run

SOURCE = Path("/usr/share/duktape/duktape.c")


def compile_command(compiler: str, flags: list[str], product: str) -> Command:
    require(SOURCE.exists(), f"needs {SOURCE}; run .ci/setup test")
    return [compiler, "-O2", *flags, "-c", SOURCE, "-o", product]


def build_hosts(builds: Mapping[str, tuple[list[str], list[str]]]) -> None:
    """Makes script-NAME from each NAME's flags and further sources. Groups share their objects."""
    in_parallel(run, [compile_command(CC, flags, f"duk-{name}.o")
                      for name, (flags, _) in builds.items() if not Path(f"duk-{name}.o").exists()])
    host = ["-O2", f"-I{SOURCE.parent}", f"{TESTSUITE}/real/duktape_host.c"]
    in_parallel(run, [[CC, *host, f"duk-{name}.o", *sources, "-lm", "-o", f"script-{name}"]
                      for name, (_, sources) in builds.items()])
