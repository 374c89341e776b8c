"""Attaches to nginx's master and workers under load, and counts the requests that were sent."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import server_builds
import serving
from serving import Load, children, left_as_found, sledctl, wait_until
from workshop import Results, require, traced_calls

WORKERS = 2
REQUESTS = 1000
PAGE = b"a line of the page\n" * 200
# Under a master that is root, the workers run as nobody.
CONFIGURATION = f"""
daemon off;
worker_processes {WORKERS};
pid pid;
error_log errors warn;
events {{}}
http {{
    access_log requests;
    server {{
        listen unix:socket;
        root .;
        location = /counted.gif {{ empty_gif; }}
    }}
}}
"""


@dataclass(frozen=True)
class Nginx:
    pid: int
    folder: Path

    def get(self, path: str) -> bytes:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(serving.PATIENCE)
            connection.connect(str(self.folder / "socket"))
            connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
            head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
        require(head.startswith(b"HTTP/1.1 200 "), f"{path}: {head!r}")
        return body

    def get_page(self) -> None:
        require(self.get("/page") == PAGE, "a wrong page")

    def reopen_logs(self) -> None:
        """Gives the master, which is otherwise asleep, and each worker one known call to make."""
        (self.folder / "errors").rename(self.folder / "errors.old")
        os.kill(self.pid, signal.SIGUSR1)
        for pid in self.pid, *children(self.pid):
            wait_until(lambda: "errors.old" not in str(serving.open_files(pid)), "the new log")

    def reload(self) -> None:
        old = set(children(self.pid))
        os.kill(self.pid, signal.SIGHUP)
        wait_until(lambda: old.isdisjoint(children(self.pid)), "the old workers to leave")


@contextmanager
def running_nginx(program: Path) -> Iterator[Nginx]:
    """Afterwards it must still serve, and have logged no error."""
    with serving.scratch() as folder:
        (folder / "nginx.conf").write_text(CONFIGURATION)
        (folder / "page").write_bytes(PAGE)
        (folder / "page").chmod(0o644)
        command = [str(program), "-p", str(folder), "-c", "nginx.conf", "-e", "errors"]
        with serving.started(command, folder) as pid:
            wait_until(lambda: len(children(pid)) == WORKERS, "nginx's workers")
            for worker in children(pid):
                wait_until(lambda: "eventfd" in str(serving.open_files(worker)), "a worker")
                require(Path(f"/proc/{worker}/task").stat().st_uid != 0, "a worker is root")
            nginx = Nginx(pid, folder)
            try:
                yield nginx
                nginx.get_page()
            finally:
                errors = "".join(log.read_text() for log in folder.glob("errors*"))
                require(not errors, f"nginx logged errors:\n{errors[:1500]}")


def count_requests(program: Path, mode: str) -> str:
    with running_nginx(program) as nginx:
        processes = [nginx.pid, *children(nginx.pid)]
        with left_as_found(processes), Load(nginx.get_page, nginx.get_page):
            traces = sledctl(nginx.pid, nginx.folder, "start", f"mode={mode}", "output=nginx.sled")
            for _ in range(REQUESTS):
                nginx.get("/counted.gif")
            nginx.reopen_logs()
            sledctl(nginx.pid, nginx.folder, "stop")
        require(len(traces) == len(processes), f"{len(processes)} processes, but traces {traces}")
        for trace in traces:
            require(traced_calls(trace)["ngx_reopen_files"] == 1, f"{trace} missed the signal")
        calls = traced_calls(*traces)
        handled = calls["ngx_http_empty_gif_handler"]
        require(handled == REQUESTS, f"{REQUESTS} requests, but {handled} calls of their handler")
    return f"{handled} requests in {calls.total()} calls of {len(traces)} processes"


def attach_under_load(program: Path) -> str:
    with running_nginx(program) as nginx:
        processes = [nginx.pid, *children(nginx.pid)]
        with left_as_found(processes), Load(nginx.get_page, nginx.get_page) as load:
            serving.attach_repeatedly(nginx.pid, nginx.folder, load)
        log, sent = nginx.folder / "requests", sum(load.rounds)
        wait_until(lambda: log.read_text().count(" 200 ") == sent, f"{sent} lines in the log")
    return f"{serving.CYCLES} times, during {sent} requests"


def reload_while_tracing(program: Path) -> str:
    with running_nginx(program) as nginx:
        sledctl(nginx.pid, nginx.folder, "start", "mode=profile", "output=nginx.sled")
        with Load(nginx.get_page):
            nginx.reload()
            for _ in range(REQUESTS):
                nginx.get("/counted.gif")
            sledctl(nginx.pid, nginx.folder, "stop")
        for worker in children(nginx.pid):
            require(serving.thread_names(worker) == ["nginx"], "a worker has gained a thread")
        traces = sorted(nginx.folder.glob("nginx.sled*"))
        handled = traced_calls(*traces)["ngx_http_empty_gif_handler"]
        require(handled == REQUESTS, f"{REQUESTS} requests, but {handled} calls of their handler")
    return f"{handled} requests to new workers, in {len(traces)} traces"


def record(program: Path) -> str:
    handler = "ngx_http_static_handler"
    callers = "ngx_master_process_cycle;ngx_start_worker_processes;ngx_spawn_process"
    with running_nginx(program) as nginx:
        with left_as_found([nginx.pid, *children(nginx.pid)]), Load(nginx.get_page):
            report = serving.record(nginx.pid, nginx.folder)
        require("ngx_http_process_request" in report, f"no request in the report:\n{report}")
        serving.require_paths_from_main(nginx.folder, handler, callers)
    return "the workers' paths begin at main"


def check(jobs: int) -> Results:
    results = Results("nginx", serving.SLEDCTL, Path(__file__), Path(serving.__file__))
    program = server_builds.nginx(jobs)
    for mode in "trace", "profile":
        results.show(f"counts in mode={mode}", partial(count_requests, program, mode))
    results.show("attached under load", partial(attach_under_load, program))
    results.show("reloaded while traced", partial(reload_while_tracing, program))
    results.show("sledtrace record -p", partial(record, program))
    return results
