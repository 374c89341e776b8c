"""Prints a trace's LOCK_WAIT and WAKE events in order of time, going by docs/reference/formats.md.

Standard input is nm's list for a program that is not position-independent. The thread that was
seen first is `main`, and any other is `other`."""

import struct
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER_SIZE, CHUNK_HEAD_SIZE, EVENTS_HEAD_SIZE = 128, 16, 24
THREAD, EVENTS, BUFFER, COMPACT = 6, 7, 8, 22
EPOCH, EXTENDED = 7, 15
LOCK_WAIT, WAKE = 16, 17
KINDS = ["", "mutex", "rwlock", "condition", "semaphore", "futex", "barrier"]
ALL = 2**32 - 1


def expand(body: bytes) -> bytes:
    """The body of the EVENTS chunk that a COMPACT one stands for."""
    count, = struct.unpack_from("<I", body, EVENTS_HEAD_SIZE)
    numbers = (number for number, in struct.iter_unpack("<H", body[EVENTS_HEAD_SIZE + 8:]))
    words = [0]
    while len(words) <= count:
        marks = next(numbers)
        parts = [[next(numbers) if marked >> i & 1 else 0 for i in range(8)]
                 for marked in (0xff, marks, marks >> 8, marks >> 8)]
        for code, step, first, second in zip(*parts):
            bits = code >> 12 << 60 | (first & 0xfff) << 48 | second << 16 | first & 0xf000 | code & 0xfff
            words.append((words[-1] + bits + ((step ^ 0x8000) - 0x8000 << 32)) % 2**64)
    return body[:EVENTS_HEAD_SIZE] + struct.pack(f"<{count}Q", *words[1:count + 1])


def chunks(trace: bytes) -> Iterator[tuple[int, bytes]]:
    start = HEADER_SIZE
    while (start := trace.find(b"\xd5CHK", start)) >= 0:
        kind, _, size = struct.unpack_from("<HHI", trace, start + 4)
        body = trace[start + CHUNK_HEAD_SIZE:start + size]
        yield (EVENTS, expand(body)) if kind == COMPACT else (kind, body)
        start += size


def extended_events(body: bytes) -> Iterator[tuple[int, int, list[int]]]:
    """The time, the type and the payload of each."""
    epoch, = struct.unpack_from("<I", body, 20)
    words = (word for word, in struct.iter_unpack("<Q", body[EVENTS_HEAD_SIZE:]))
    for word in words:
        kind, value, low = word >> 60, word >> 32 & 0xfffffff, word & 0xffffffff
        if not kind:
            return
        if kind == EPOCH:
            epoch = low
        if kind == EXTENDED:
            yield epoch << 32 | low, value >> 16, [next(words) for _ in range(value & 0xffff)]


def main() -> None:
    symbols = {int(row[0], 16): row[2] for row in map(str.split, sys.stdin) if len(row) == 3}
    tids: dict[int, int] = {}
    buffers: dict[tuple[int, int], bytes] = {}
    for kind, body in chunks(Path(sys.argv[1]).read_bytes()):
        if kind == THREAD:
            number, tid = struct.unpack_from("<II", body)
            tids[number] = tid
        elif kind in (EVENTS, BUFFER):
            number, _, sequence = struct.unpack_from("<IIQ", body)
            if sequence:
                buffers.setdefault((number, sequence), body)
    threads = {tid: "main" if number == 1 else "other" for number, tid in tids.items()}
    events = [(*event, threads[tids[number]])
              for (number, _), body in buffers.items() for event in extended_events(body)]
    for _, event, payload, thread in sorted(events):
        if event not in (LOCK_WAIT, WAKE):
            continue
        lock = f"{KINDS[payload[0]]} {symbols.get(payload[1], '?')}"
        if event == WAKE:
            print(thread, "wakes", "all" if payload[2] == ALL else payload[2], "on", lock)
        else:
            holder = f", held by {threads[payload[2]]}" if payload[2] else ""
            released = f", releasing {symbols[payload[3]]}" if payload[3] else ""
            print(f"{thread} awaits {lock}{holder}{released}")


main()
