"""bad_client.py NAME garbled|deaf: misuses the control socket of a test's own process."""

import array
import random
import signal
import socket
import struct
import sys

ADDRESS = "\0" + sys.argv[1]
HELLO, STATUS, START = range(3)


def request(command: int, text: bytes = b"\0", version: int = 1) -> bytes:
    return struct.pack("=8sHHI", b"SLEDCTL", version, command, 0) + text


def connect() -> socket.socket:
    client = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    client.bind("")
    client.settimeout(20)
    return client


def garbled() -> None:
    """Prints the result in each reply."""
    client = connect()
    chance = random.Random(1)
    for size in (0, 1, 15, 16, 17, 4096, 100_000):
        client.sendto(chance.randbytes(size), ADDRESS)
    for packet in (
        request(STATUS, b""),
        request(START, b"mode=trace"),
        request(START, b"x" * 100_000 + b"\0"),
        request(STATUS, version=2),
        request(999),
        request(START, bytes(range(1, 256)) * 100 + b"\0"),
    ):
        client.sendto(packet, ADDRESS)
        print(struct.unpack_from("=I", client.recv(65536), 12)[0])
    descriptors = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [0, 1, 2]))
    client.sendmsg([request(HELLO)], [descriptors], 0, ADDRESS)
    print(struct.unpack_from("=I", client.recv(65536), 12)[0])


def deaf() -> None:
    """Leaves more replies unread than one socket has room for, and stays."""
    clients = [connect() for _ in range(40)]
    for client in clients * 20:
        client.sendto(request(HELLO), ADDRESS)
    print("sent", flush=True)
    signal.alarm(60)
    signal.pause()


{"garbled": garbled, "deaf": deaf}[sys.argv[2]]()
