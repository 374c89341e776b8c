"""Works `sledtrace top PID` in a pseudo-terminal, where PID runs paced.c, and checks the screen."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable

PIECE = re.compile(r"\x1b\[([0-9;?]*)([A-Za-z])|\x1b[()].|(\x1b.|[^\x1b])", re.DOTALL)
FIRST_ROW = 3

Cells = dict[tuple[int, int], str]
Check = Callable[[], bool]


def scrolled(cells: Cells, region: range, step: int) -> Cells:
    kept = {(y, x): c for (y, x), c in cells.items() if y not in region}
    moved = {(y - step, x): c for (y, x), c in cells.items() if y in region and y - step in region}
    return kept | moved


class Terminal:
    """As much of a VT100 as ncurses uses here."""

    def __init__(self, command: list[str]) -> None:
        self.master, self.slave = pty.openpty()
        self.settings = termios.tcgetattr(self.slave)
        self.output = b""
        self.resize(24, 100)
        environment = {k: v for k, v in os.environ.items() if k not in ("LINES", "COLUMNS")}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**environment, "TERM": "vt100"},
        )

    def resize(self, height: int, width: int) -> None:
        self.height, self.width = height, width
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def lines(self) -> list[str]:
        cells: Cells = {}
        y, x = 0, 0
        saved, region = (0, 0), (0, 999)
        for match in PIECE.finditer(self.output.decode(errors="replace")):
            numbers, final, char = match.groups()
            given = [int(n) for n in re.findall(r"\d+", numbers or "")]
            count = given[0] if given else 1
            if final == "H":
                y, x = (given[0] - 1, given[1] - 1) if given else (0, 0)
            elif final in ("A", "B", "C", "D"):
                y += {"A": -count, "B": count}.get(final, 0)
                x += {"D": -count, "C": count}.get(final, 0)
            elif final == "J":
                cells = {at: c for at, c in cells.items() if at < (y, x)}
            elif final == "K":
                gone = range(x + 1) if given == [1] else range(x, 999)
                cells = {at: c for at, c in cells.items() if at[0] != y or at[1] not in gone}
            elif char in ("\r", "\b", "\t"):
                x = {"\r": 0, "\b": x - 1, "\t": x + 8 - x % 8}[char]
            elif final == "r":
                region = (given[0] - 1, given[1] - 1)
            elif char == "\x1b7":
                saved = y, x
            elif char == "\x1b8":
                y, x = saved
            elif char in ("\n", "\x1bM"):
                step = 1 if char == "\n" else -1
                if y == region[step > 0]:
                    cells = scrolled(cells, range(region[0], region[1] + 1), step)
                else:
                    y += step
            elif char and char >= " ":
                cells[y, x] = char
                x += 1
        rows = range(self.height)
        return ["".join(cells.get((y, x), " ") for x in range(200)).rstrip() for y in rows]

    def names(self) -> list[str]:
        return [line[45:].split("  ")[0] for line in self.lines()[FIRST_ROW:-1] if line]

    def expect(self, keys: str, what: str, holds: Check) -> None:
        os.write(self.master, keys.encode())
        deadline = time.monotonic() + 15
        while not holds():
            if time.monotonic() > deadline:
                self.process.kill()
                sys.exit("\n".join([f"expected {what}, but the screen is:", *self.lines()]))
            while select.select([self.master], [], [], 0.05)[0]:
                self.output += os.read(self.master, 65536)


def work(term: Terminal) -> None:
    def names_are(*names: str) -> Check:
        return lambda: term.names() == list(names)

    def order_is(*names: str) -> Check:
        return lambda: [name for name in term.names() if name in names] == list(names)

    term.expect("", "the order of self time", order_is("rest", "fetch", "handle"))
    term.expect("n", "the order of calls", order_is("fetch", "rest"))
    term.expect("m", "the order of medians", order_is("rest", "handle", "fetch"))
    term.expect("/HAND\n", "a filter", names_are("handle"))
    term.expect("/\x7f\x7f\x7f\x7fq", "q as a part of a filter", names_are())
    term.expect("\x7ff*ch\n", "a filter with a star", names_are("fetch"))
    term.expect("c", "callers", lambda: term.lines()[2].endswith("callers of fetch"))
    term.expect("", "fetch's caller", names_are("handle"))
    term.expect("\x1b", "the way back", names_are("fetch"))
    term.expect("\x1b", "no filter", order_is("rest", "handle", "fetch"))
    term.expect("mjc", "the second line", lambda: term.lines()[2].endswith("callers of handle"))
    term.expect("\x1b", "the way back", order_is("rest", "handle", "fetch"))

    term.resize(6, 50)
    term.expect("m", "a small screen", lambda: term.lines()[-1].startswith("q quit"))
    term.expect("", "two rows", lambda: len(term.names()) == 2)
    term.expect("", "cut lines", lambda: max(map(len, term.lines())) <= 50)
    term.resize(1, 1)
    time.sleep(0.1)
    term.resize(30, 120)
    term.expect("", "a large screen", lambda: term.lines()[-1].startswith("q quit"))
    term.expect("", "all rows", order_is("rest", "handle", "fetch"))


def main(pid: str, ending: str) -> None:
    term = Terminal(["sledtrace", "top", "--interval=300ms", pid])
    if ending == "q":
        work(term)
    else:
        term.expect("", "a table", lambda: "rest" in term.names())
    if ending == "hang-up":
        os.close(term.master)
    else:
        key = "q" if ending == "q" else "\x03"
        term.expect(key, "the end", lambda: term.process.poll() is not None)
        assert termios.tcgetattr(term.slave) == term.settings
    assert term.process.wait(15) == 0


main(*sys.argv[1:])
