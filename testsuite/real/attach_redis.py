"""Attaches to a Redis under load, and compares the counts of calls with Redis's own."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import server_builds
import serving
from serving import Load, left_as_found, sledctl, wait_until
from workshop import Results, require, traced_calls

BATCH = 20


@dataclass(frozen=True)
class Redis:
    pid: int
    folder: Path

    def ask(self, *commands: str) -> str:
        """Sends the commands on a new connection, and returns all the replies."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(serving.PATIENCE)
            connection.connect(str(self.folder / "socket"))
            connection.sendall("\r\n".join([*commands, "QUIT", ""]).encode())
            replies = connection.makefile(newline=None).read()
        require(replies.endswith("+OK\n") and not re.search("(?m)^-", replies), replies[-300:])
        return replies.removesuffix("+OK\n")

    def figure(self, label: str) -> int:
        """The number after this label in Redis's own statistics."""
        found = re.search(rf"(?m)^{label}(\d+)", self.ask("INFO everything"))
        return int(found[1]) if found else 0

    def count_up(self) -> None:
        self.ask(*["INCR counter"] * BATCH)

    def churn(self) -> None:
        """Keeps the allocator busy, on Redis's background thread too."""
        members = " ".join(f"member{number}" for number in range(100))
        require(self.ask(f"SADD set {members}", "UNLINK set") == ":100\n:1\n", "a wrong reply")

    def set_and_get(self, key: int) -> None:
        replies = self.ask(*[f"SET key{key} {key:08}", f"GET key{key}", "GET none"] * BATCH)
        require(replies == f"+OK\n$8\n{key:08}\n$-1\n" * BATCH, f"a wrong reply: {replies[:80]}")

    def save(self) -> None:
        self.ask("BGSAVE")
        wait_until(lambda: not self.figure("rdb_bgsave_in_progress:"), "BGSAVE")
        require("rdb_last_bgsave_status:ok" in self.ask("INFO persistence"), "BGSAVE failed")


@contextmanager
def busy_redis(program: Path) -> Iterator[tuple[Redis, Load]]:
    """Afterwards it must be as it was, still serve, and have carried out each command once."""
    command = [str(program), "--port", "0", "--unixsocket", "socket", "--save", ""]
    with serving.scratch() as folder, serving.started(command, folder) as pid:
        redis = Redis(pid, folder)
        wait_until(lambda: "ready to accept" in (folder / "output").read_text().lower(), "Redis")
        wait_until(lambda: serving.thread_names(pid).count(program.name) == 1, "its threads' names")
        with left_as_found([pid]), Load(redis.count_up, redis.churn) as load:
            yield redis, load
            load.go_on()
        require(redis.ask("INCR counter") == f":{load.rounds[0] * BATCH + 1}\n", "INCRs were lost")
        require("sled:" not in (folder / "output").read_text(), "the runtime complained")


def compare_counts(program: Path, mode: str) -> str:
    with busy_redis(program) as (redis, _):
        trace, = sledctl(redis.pid, redis.folder, "start", f"mode={mode}", "output=redis.sled")
        for key in range(100):
            redis.set_and_get(key)
        sledctl(redis.pid, redis.folder, "stop")
        calls = traced_calls(trace)
        for command in "set", "get":
            ours, its = calls[f"{command}Command"], redis.figure(f"cmdstat_{command}:calls=")
            require(0 < ours == its, f"{ours} calls of {command}Command, but Redis counts {its}")
    return f"{calls['setCommand']} SETs and {calls['getCommand']} GETs in {calls.total()} calls"


def attach_while_saving(program: Path) -> str:
    with busy_redis(program) as (redis, load), Load(redis.save) as saving:
        # Its children leave by _exit.
        serving.attach_repeatedly(redis.pid, redis.folder, load, ["--allow=unended"])
    return f"{serving.CYCLES} times, during {saving.rounds[0]} forks"


def record(program: Path) -> str:
    with busy_redis(program) as (redis, _):
        report = serving.record(redis.pid, redis.folder)
        require("readQueryFromClient" in report, f"no query in the report:\n{report}")
        serving.require_paths_from_main(redis.folder, "incrCommand", "aeMain")
    return "paths begin at main"


def check(jobs: int) -> Results:
    results = Results("redis", serving.SLEDCTL, Path(__file__), Path(serving.__file__))
    program = server_builds.redis(jobs)
    for mode in "trace", "profile":
        results.show(f"counts in mode={mode}", partial(compare_counts, program, mode))
    results.show("attached during BGSAVE", partial(attach_while_saving, program))
    results.show("sledtrace record -p", partial(record, program))
    return results
