"""Prints every field but the time of the JIT records in a trace or a jitdump, one a line."""

import struct
import sys

CHUNK_JIT = 12
CHANGES = {1: "load", 2: "update", 3: "unload"}


def print_record(body: bytes) -> None:
    _, address, size, method, parent, change, count = struct.unpack_from("<QQQIIII", body)
    lines = [f"{end}:{line}" for end, line in struct.iter_unpack("<II", body[40 : 40 + 8 * count])]
    names = [name.decode() or "-" for name in body[40 + 8 * count :].split(b"\0")[:3]]
    words = [CHANGES[change], str(method)] + ([f"in {parent}"] if parent else [])
    print(*words, *([] if change == 3 else [hex(address), size, *names, *lines]))


def print_trace(data: bytes) -> None:
    at = struct.unpack_from("<I", data, 12)[0]
    while at < len(data):
        _, kind, _, size = struct.unpack_from("<IHHI", data, at)
        if kind == CHUNK_JIT:
            print_record(data[at + 16 : at + size])
        at += size or 8


def print_jitdump(data: bytes) -> None:
    at = struct.unpack_from("<I", data, 8)[0]
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        body = data[at + 16 : at + size]
        if kind == 0:
            address, length = struct.unpack_from("<QQ", body, 16)
            name, code = body[40:].split(b"\0", 1)
            print("code", hex(address), length, name.decode(), code.hex())
        else:
            rest = body[16:]
            while rest:
                start, line = struct.unpack_from("<QI", rest)
                name, rest = rest[16:].split(b"\0", 1)
                print("line", hex(start), f"{name.decode()}:{line}")
        at += size


with open(sys.argv[1], "rb") as file:
    contents = file.read()
(print_jitdump if contents.startswith(b"DTiJ") else print_trace)(contents)
