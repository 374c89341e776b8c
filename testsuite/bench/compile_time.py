"""What the plugin adds to a compilation, with the assembler: for a large file and a small one."""

import os
from collections.abc import Iterator
from statistics import median

import duktape
from harness import CC, ENVIRONMENT, TESTSUITE, WITH_SLED
from harness import Command, Figure, count_instructions, in_parallel, require

ROUNDS = 3
SMALL_FILE = TESTSUITE / "support/collectors/strict_collector.c"


def processor_seconds(command: Command) -> float:
    _, status, usage = os.wait4(os.posix_spawnp(command[0], tuple(command), ENVIRONMENT), 0)
    require(status == 0, f"{command[0]} failed")
    return float(usage.ru_utime + usage.ru_stime)


def figures() -> Iterator[Figure]:
    # The two of a pair run at once, so that they meet the same noise.
    pair = [duktape.compile_command(CC, [], "plain.o"),
            duktape.compile_command(CC, WITH_SLED, "sled.o")]
    times = [in_parallel(processor_seconds, pair) for _ in range(ROUNDS)]
    growths = [sled / plain - 1 for plain, sled in times]
    yield Figure("Compiling Duktape: processor time", median(growths), 0.05, "{:+.1%}",
                 f"{median(plain for plain, _ in times):.1f} s plain; "
                 f"pairs from {min(growths):+.1%} to {max(growths):+.1%}")

    small: Command = [CC, "-O2", f"-I{TESTSUITE}/support/include", "-c", SMALL_FILE]
    plain, sled = in_parallel(count_instructions, [
        [*small, "-o", "plain.o"],
        [*small, *WITH_SLED, "-o", "sled.o"],
    ])
    lines = len(SMALL_FILE.read_text().splitlines())
    yield Figure(f"Compiling {lines} lines of C: instructions", sled / plain - 1, 0.05, "{:+.1%}",
                 f"{plain / 1e6:,.0f} million plain")
