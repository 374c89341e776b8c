"""What sleds cost Duktape when nothing is traced. Each tracer is set against its own compiler."""

from collections.abc import Iterator, Sequence

import duktape
from harness import BENCH, CC, CLANG, TESTSUITE, WITH_SLED, WITH_XRAY
from harness import Figure, count_instructions, in_parallel, require, run

BUILDS: dict[str, tuple[str, list[str]]] = {
    "gcc": (CC, []),
    "sled": (CC, WITH_SLED),
    "clang": (CLANG, []),
    "xray": (CLANG, WITH_XRAY),
}


def build() -> list[str]:
    """Linking without XRay's flags leaves its runtime out of the sizes, as Sled's is."""
    host = ["-O2", f"-I{duktape.SOURCE.parent}", f"{TESTSUITE}/real/duktape_host.c"]
    in_parallel(run, [duktape.compile_command(compiler, flags, f"duk-{name}.o")
                      for name, (compiler, flags) in BUILDS.items()])
    in_parallel(run, [[compiler, *host, f"duk-{name}.o", "-lm", "-o", f"duk-{name}"]
                      for name, (compiler, _) in BUILDS.items()])
    return [f"./duk-{name}" for name in BUILDS]


def text_size(program: str) -> int:
    sections = (line.split() for line in run(["size", "-A", program]).splitlines())
    return next(int(fields[1]) for fields in sections if fields[:1] == [".text"])


def loaded_size(program: str) -> int:
    headers = (line.split() for line in run(["readelf", "-lW", program]).splitlines())
    return sum(int(fields[5], 16) for fields in headers if fields[:1] == ["LOAD"])


def growth(name: str, limit: float, values: Sequence[int]) -> Figure:
    gcc, sled, clang, xray = values
    return Figure(f"Unpatched Duktape: {name}", sled / gcc - 1, limit, "{:+.2%}",
                  f"XRay {xray / clang - 1:+.2%}")


def figures() -> Iterator[Figure]:
    programs = build()
    commands = [[program, str(BENCH / "workload.js")] for program in programs]
    require(len(set(in_parallel(run, commands))) == 1, "Duktape's builds print different results")
    yield growth("instructions run", 0.025, in_parallel(count_instructions, commands))
    yield growth("`.text`", 0.05, [text_size(program) for program in programs])
    yield growth("all that is loaded", 0.15, [loaded_size(program) for program in programs])
