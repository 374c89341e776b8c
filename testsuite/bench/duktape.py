"""Compiles Duktape, the real program of several groups."""

from pathlib import Path

from harness import Command, require

SOURCE = Path("/usr/share/duktape/duktape.c")


def compile_command(compiler: str, flags: list[str], product: str) -> Command:
    require(SOURCE.exists(), f"needs {SOURCE}; run .ci/setup test")
    return [compiler, "-O2", *flags, "-c", SOURCE, "-o", product]
