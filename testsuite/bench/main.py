"""make bench: runs the named groups of figures, or all, and prints one Markdown table."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import aarch64
import annotations
import attach
import budgets
import calls
import compile_time
import off_cpu
import production
import redis_server
import ring
import startup
import tools
import unpatched
import waits
import values
import watched
from harness import CC, BenchError, Figure, run

GROUPS: dict[str, Callable[[], Iterator[Figure]]] = {
    "calls": calls.figures,
    "unpatched": unpatched.figures,
    "compile": compile_time.figures,
    "startup": startup.figures,
    "annotations": annotations.figures,
    "production": production.figures,
    "watched": watched.figures,
    "values": values.figures,
    "ring": ring.figures,
    "budget": budgets.figures,
    "waits": waits.figures,
    "off_cpu": off_cpu.figures,
    "redis": redis_server.figures,
    "attach": attach.figures,
    "tools": tools.figures,
    "aarch64": aarch64.figures,
}


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else 'Unknown processor'}, {os.cpu_count()} cores, "
        f"GCC {run([CC, '-dumpfullversion']).strip()}, "
        f"load average {os.getloadavg()[0]:.1f} at the start."
    )


def print_group(name: str) -> bool:
    """Returns whether the group could be measured. A missed target is a result, not a failure."""
    try:
        for figure in GROUPS[name]():
            print(figure.row(), flush=True)
    except BenchError as error:
        print(f"bench: {name}: {error}", file=sys.stderr)
        return False
    return True


def main(names: list[str]) -> int:
    for name in names:
        if name not in GROUPS:
            print(f"bench: no group '{name}'; choose from {', '.join(GROUPS)}", file=sys.stderr)
            return 2
    print(describe_machine(), end="\n\n")
    print("| Figure | Sled | Target | | Beside it |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="sled-bench-") as scratch:
        os.chdir(scratch)
        measured = [print_group(name) for name in names or GROUPS]
    return 0 if all(measured) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
