"""fields.py COMMANDS [RELEASED]: runs each line of COMMANDS, which must succeed.

Prints the fields of their CSV and JSON in order, a line for each kind of row or object. With
RELEASED, a file of such lines, it prints only those that no line of today's begins with.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def objects_of(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        yield f"{path}: " + "".join(f"{key}," for key in value)
        for key, member in value.items():
            yield from objects_of(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from objects_of(item, f"{path}[]")


def fields_of(command: str) -> Iterator[str]:
    words = command.split()
    done = subprocess.run(words, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command}: status {done.returncode}: {done.stderr.decode()}")
    if "--format=csv" in words:
        yield f"{command}: {done.stdout.decode().splitlines()[0]},"
    elif {"--format=json", "--format=chrome", "--format=speedscope"} & set(words):
        yield from objects_of(json.loads(done.stdout), f"{command} $")


def main() -> None:
    commands = Path(sys.argv[1]).read_text().splitlines()
    lines = list(dict.fromkeys(line for command in commands for line in fields_of(command)))
    if len(sys.argv) > 2:
        released = Path(sys.argv[2]).read_text().splitlines()
        lines = [old for old in released if not any(new.startswith(old) for new in lines)]
    for line in lines:
        print(line)


main()
