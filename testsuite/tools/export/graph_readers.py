"""graph_readers.py READER FILE [ARGUMENT…]: what a format's real reader shows, as lines to compare.

Each prints "NAME: FIGURES" for functions and "CALLER > CALLEE: FIGURES" for edges, sorted. It fails
if the reader says anything on standard error.
"""

import csv
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator


def run(*command: str) -> str:
    # pprof is built already, and has nothing to fetch.
    offline = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "", "PPROF_TMPDIR": "."}
    result = subprocess.run(command, capture_output=True, check=False, env=os.environ | offline)
    if result.returncode or result.stderr:
        sys.exit(f"{command[0]}: {result.returncode}: {result.stderr!r}")
    return result.stdout.decode()


def annotated(path: str, event: str, *options: str) -> Iterator[tuple[int, str, str, int]]:
    """Each line's cost, its sign in the tree, its function and its calls."""
    text = run("callgrind_annotate", "--auto=no", "--show-percs=no", "--threshold=100",
               f"--show={event}", *options, path)
    line = r"^ *([\d,.]+) +([*>]?) +[^:\n]*:(.*?)(?: \(([\d,]+)x\))? \[[^][]*\]$"
    for cost, sign, name, calls in re.findall(line, text.partition("file:function")[2], re.M):
        yield int("0" + re.sub("[,.]", "", cost)), sign, name, int("0" + calls.replace(",", ""))


def callgrind_edges(path: str, event: str = "Time") -> Iterator[tuple[str, str, int, int]]:
    caller = ""
    for cost, sign, name, calls in annotated(path, event, "--tree=calling"):
        if sign == "*":
            caller = name
        else:
            yield caller, name, calls, cost


def callgrind(path: str, event: str = "Time") -> Iterator[str]:
    """Calls, total and self."""
    own = {name: cost for cost, _, name, _ in annotated(path, event)}
    edges = list(callgrind_edges(path, event))
    for total, _, name, _ in annotated(path, event, "--inclusive=yes"):
        if name != "[top]":
            yield f"{name}: {sum(edge[2] for edge in edges if edge[1] == name)} {total} {own[name]}"


def callgrind_calls(path: str) -> Iterator[str]:
    for caller, callee, calls, cost in callgrind_edges(path):
        yield f"{caller} > {callee}: {calls} {cost}"


def go_pprof(path: str, *options: str) -> str:
    return run("go", "tool", "pprof", "-symbolize=none", "-nodefraction=0", "-edgefraction=0",
               *options, path)


def top(path: str, *options: str) -> dict[str, tuple[str, str]]:
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$",
                      go_pprof(path, "-top", *options), re.M)
    return {name: (flat, total) for flat, total, name in rows}


def pprof(path: str, *options: str) -> Iterator[str]:
    """Calls, total and self."""
    calls = top(path, "-sample_index=calls")
    for name, (own, total) in top(path, "-unit=ns", *options).items():
        yield f"{name}: {calls.get(name, '0')[0]} {total} {own}"


def pprof_text(path: str, *options: str) -> Iterator[str]:
    yield re.sub(" +", " ", go_pprof(path, *options))


def dot(path: str) -> Iterator[str]:
    """The text that Graphviz draws."""
    graph = json.loads(run("dot", "-Tjson", path))
    nodes = [drawn(node) for node in graph.get("objects", [])]
    for lines in nodes:
        yield f"{lines[0]}: {', '.join(lines[1:])}"
    for edge in graph.get("edges", []):
        words = drawn(edge) + ([edge["style"]] if "style" in edge else [])
        yield f"{nodes[edge['tail']][0]} > {nodes[edge['head']][0]}: {', '.join(words)}"


def drawn(thing: dict[str, list[dict[str, str]]]) -> list[str]:
    return [step["text"].strip() for step in thing["_ldraw_"] if step["op"] == "T"]


def dot_caption(path: str) -> Iterator[str]:
    yield " ".join(drawn(json.loads(run("dot", "-Tjson", path))))


def report(*arguments: str) -> Iterator[str]:
    """The same lines from `sledtrace report`."""
    text = subprocess.check_output(["sledtrace", "report", "--format=csv", *arguments], text=True)
    for row in csv.DictReader(text.splitlines()):
        name = row["function"] + (f" [{row['marks']}]" if row.get("marks") else "")
        yield f"{name}: {row['calls']} {row['total_ns']} {row['self_ns']}"


if __name__ == "__main__":
    print("\n".join(sorted(globals()[sys.argv[1]](*sys.argv[2:]))))
