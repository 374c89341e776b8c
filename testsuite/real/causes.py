"""Slow calls whose cause is known. With the recipe for production and no other command,
`sledtrace slowest` must name it."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import server_builds
import serving
from attach_redis import Redis
from serving import sledctl, wait_until
from workshop import SLEDTRACE, Results, require, run

KEYS = 300_000
BATCH = 500


def recipe(slow: str) -> list[str]:
    return [f"slow={slow}", "budget=5%", "waits=1", "output=cause.sled"]


def explanation(function: str, folder: Path) -> str:
    snapshots = sorted(folder.glob("cause.sled.snap*"))
    require(snapshots, "no snapshot was saved")
    return run([SLEDTRACE, "slowest", function, *snapshots], folder, serving.PATIENCE)


def require_named(text: str, *patterns: str) -> str:
    """Returns the line that the last pattern matches."""
    for pattern in patterns:
        found = re.search(rf"(?m)^.*{pattern}.*", text)
        require(found, f"nothing matches '{pattern}' in:\n{text}")
    assert found
    return found[0].strip()


def slowest_one(text: str) -> str:
    return re.split(r"(?m)^2\. ", text)[0]


def split_of(text: str) -> dict[str, float]:
    """The seconds of the first call that is listed."""
    scale = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
    times = {"running": 0.0, "waiting": 0.0, "preempted": 0.0}
    line = require_named(text, r"\d \w+ (running|waiting|preempted)")
    for number, unit, state in re.findall(r"([\d.]+) (\w+) (running|waiting|preempted)", line):
        times[state] = float(number) * scale[unit]
    return times


def require_mostly(text: str, state: str, rather_than: str) -> None:
    """Being preempted is left out, since it depends on what else the machine does."""
    times = split_of(text)
    require(times[state] > 4 * times[rather_than], f"it was not mostly {state}:\n{text}")


def warm_up(redis: Redis) -> None:
    """Gives the budget reason to drop whatever these commands call."""
    for _ in range(20):
        redis.ask(*["SET key value", "GET key"] * BATCH)


@contextmanager
def started_redis(program: Path, *settings: str, keys: int = 0) -> Iterator[Redis]:
    """It has no options of Sled's."""
    command = [str(program), "--port", "0", "--unixsocket", "socket", "--save", "",
               "--enable-debug-command", "yes", *settings]
    with serving.scratch() as folder, serving.started(command, folder) as pid:
        redis = Redis(pid, folder)
        wait_until(lambda: "ready to accept" in (folder / "output").read_text().lower(), "Redis")
        redis.ask(f"DEBUG POPULATE {keys}")
        yield redis


@contextmanager
def traced_redis(program: Path, slow: str, *settings: str, keys: int = 0) -> Iterator[Redis]:
    with started_redis(program, *settings, keys=keys) as redis:
        sledctl(redis.pid, redis.folder, "start", *recipe(slow))
        yield redis


def explain_command(redis: Redis, command: str) -> str:
    warm_up(redis)
    redis.ask(command)
    sledctl(redis.pid, redis.folder, "stop")
    return slowest_one(explanation("call", redis.folder))


def keys(program: Path) -> str:
    with traced_redis(program, "call@20ms", keys=KEYS) as redis:
        text = explain_command(redis, "KEYS *")
    require_mostly(text, "running", "waiting")
    return require_named(text, r"keysCommand\S* > \w+")


def which_command(program: Path) -> str:
    """One `record -p` and one `slowest`, for one slow command among thousands."""
    values = "values=call@c.cmd.fullname,call@c.argv[1].ptr:str"
    with started_redis(program, keys=KEYS) as redis:
        command = [str(SLEDTRACE), "record", "-p", str(redis.pid), *recipe("call@20ms"), values]
        with subprocess.Popen(command, cwd=redis.folder, stderr=subprocess.PIPE, text=True) as tool:
            assert tool.stderr
            require(any("tracing" in line for line in tool.stderr), "record did not start")
            warm_up(redis)
            redis.ask("KEYS user:57*")
            warm_up(redis)
            tool.send_signal(signal.SIGINT)
            tool.communicate(timeout=serving.PATIENCE)
        text = slowest_one(explanation("call", redis.folder))
    return require_named(text, re.escape('c.cmd.fullname="keys", c.argv[1].ptr="user:57*"'))


def debug_sleep(program: Path) -> str:
    with traced_redis(program, "call@20ms") as redis:
        text = explain_command(redis, "DEBUG SLEEP 0.2")
    require_mostly(text, "waiting", "running")
    return require_named(text, r"debugCommand\S* > nanosleep")


def always_sync(program: Path) -> str:
    """Any disk takes a while over the large value."""
    settings = ["--appendonly", "yes", "--appendfsync", "always"]
    with traced_redis(program, "beforeSleep@5ms", *settings) as redis:
        redis.ask("SET small value")
        for _ in range(3):
            redis.ask("""EVAL "redis.call('set', 'large', string.rep('x', 3e7))" 0""")
        sledctl(redis.pid, redis.folder, "stop")
        text = explanation("beforeSleep", redis.folder)
    return require_named(text, r"appendonly\.aof\.1\.incr\.aof", r"flushAppendOnlyFile.* > fdatasync")


def background_save(program: Path) -> str:
    with traced_redis(program, "call@1ms", keys=10 * KEYS) as redis:
        redis.ask("BGSAVE")
        sledctl(redis.pid, redis.folder, "stop")
        text = slowest_one(explanation("call", redis.folder))
    return require_named(text, r"rdbSaveBackground.* > fork")


def preempted(program: Path) -> str:
    """A few time slices of work, on a processor that a more favoured process wants all of."""
    processor = {max(os.sched_getaffinity(0))}
    with traced_redis(program, "call@100ms", keys=2 * KEYS) as redis:
        os.sched_setaffinity(redis.pid, processor)
        os.setpriority(os.PRIO_PROCESS, redis.pid, 19)
        with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as rival:
            try:
                os.sched_setaffinity(rival.pid, processor)
                redis.ask("KEYS none*")
                redis.ask("KEYS none*")
            finally:
                rival.kill()
        sledctl(redis.pid, redis.folder, "stop")
        text = slowest_one(explanation("call", redis.folder))
    times = split_of(text)
    require(times["preempted"] > 2 * (times["running"] + times["waiting"]), text)
    return require_named(text, "preempted")


def three_writers(program: Path) -> str:
    with serving.scratch() as folder:
        run([program, "--benchmarks=fillrandom", "--threads=3", "--num=200000", "--value_size=1000",
             f"--db={folder}/db"], folder, 600,
            SLED_OPTIONS=" ".join(recipe("leveldb::DBImpl::Write@20ms") + ["retain=slowest"]))
        text = explanation("leveldb::DBImpl::Write", folder)
    return require_named(slowest_one(text), "MakeRoomForWrite", "Compact")


def check(jobs: int) -> Results:
    results = Results("causes", serving.SLEDCTL, Path(__file__), Path(serving.__file__))
    redis = server_builds.redis(jobs)
    results.show("Redis, KEYS *", partial(keys, redis))
    results.show("Redis, the command and its key", partial(which_command, redis))
    results.show("Redis, DEBUG SLEEP", partial(debug_sleep, redis))
    results.show("Redis, appendfsync always", partial(always_sync, redis))
    results.show("Redis, BGSAVE", partial(background_save, redis))
    results.show("Redis, only preempted", partial(preempted, redis))
    results.show("LevelDB, three writers", partial(three_writers, server_builds.leveldb(jobs)))
    return results
