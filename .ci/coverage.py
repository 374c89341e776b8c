"""coverage.py GCOV BUILD: prints the share of the product's lines that ran, by folder.

BUILD was made with --coverage. The lines that never ran are listed in BUILD/missed.txt.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PARTS = ("plugin", "runtime", "tools")

# Whether each line of a file ran.
Lines = dict[int, bool]


def read_lines(gcov: str, build: Path) -> dict[str, Lines]:
    """A line that is in several objects, as a header's or a unit test's is, ran if it did in any."""
    notes = sorted(build.rglob("*.gcno"))
    if not notes:
        sys.exit(f"{build} was not built with --coverage; run make coverage")
    result = subprocess.run([gcov, "--json-format", "--stdout", *notes], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{result.stderr}{gcov} failed; set GCOV to the one that belongs to the compiler")
    files: defaultdict[str, Lines] = defaultdict(dict)
    for report in map(json.loads, result.stdout.splitlines()):
        for file in report["files"]:
            path = os.path.relpath(file["file"])
            # An earlier build may have left the object of a source that has gone.
            if path.split("/")[0] not in PARTS or not os.path.exists(path):
                continue
            for line in file["lines"]:
                number = line["line_number"]
                files[path][number] = files[path].get(number, False) or line["count"] > 0
    return {path: files[path] for path in sorted(files)}


def print_row(name: str, ran: list[bool]) -> None:
    if ran:
        print(f"{len(ran):6} {sum(ran):6} {sum(ran) / len(ran):6.1%}  {name}")


def print_table(files: dict[str, Lines]) -> None:
    folders: defaultdict[Path, list[bool]] = defaultdict(list)
    for path, lines in files.items():
        folders[Path(path).parent] += lines.values()
    print(" lines    ran  share  folder")
    for part in PARTS:
        own = sorted(folder for folder in folders if folder.parts[0] == part)
        for folder in own:
            print_row(f"{folder}/", folders[folder])
        print_row(f"all of {part}\n", [ran for folder in own for ran in folders[folder]])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build = Path(sys.argv[2])
    files = read_lines(sys.argv[1], build)
    print_table(files)
    missed = build / "missed.txt"
    missed.write_text("".join(f"{path}:{number}\n" for path, lines in files.items()
                              for number in sorted(lines) if not lines[number]))
    print(f"The lines that never ran are in {missed}.")


if __name__ == "__main__":
    main()
