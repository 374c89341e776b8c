"""call_graphs.py SEED: writes a random program to generated.cc, and its call paths to expected.

The paths come from running the same call graph here, so they owe nothing to the tracer.
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

FUNCTIONS = 40
BUDGET = 3000

PRELUDE = """#include "traced.h"
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
static struct { sigjmp_buf *target; bool catches; } state;
static int ticks;
static void (*volatile pending)();
static char signal_stack[1 << 20];
#define GO (++ticks < %d)
#define CALL(f) if (GO) f();
#define CATCH(f) if (GO) { auto saved = state; state.catches = true; \\
    try { f(); } catch (int) {} state = saved; }
#define SETJMP(f) if (GO) { auto saved = state; sigjmp_buf here; state.target = &here; \\
    if (!sigsetjmp(here, 1)) f(); state = saved; }
#define SIGNAL(f) if (GO) { auto saved = state; state.catches = false; pending = f; \\
    asm("" ::: "memory"); raise(SIGUSR1); asm("" ::: "memory"); state = saved; }
#define THROW(f) if (++ticks %% 3 == 0 && state.catches) throw 1;
#define JUMP(f) if (++ticks %% 3 == 0 && state.target) siglongjmp(*state.target, 1);
#define ALLOCA(f) __asm__ volatile("" : : "r"(alloca(ticks %% 2000)));
extern "C" {
TRACED void on_signal(int) { pending(); NOT_A_TAIL_CALL(); }
"""

MAIN = """}
int main() {
    stack_t stack = {signal_stack, 0, sizeof signal_stack};
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_NODEFER | %s;
    sigaltstack(&stack, nullptr);
    sigaction(SIGUSR1, &action, nullptr);
    while (GO) { %s }
}
"""


class Thrown(Exception):
    """A C++ exception."""


class Jumped(Exception):
    """A siglongjmp."""


@dataclass
class Function:
    """Makes its steps in order. Callees have higher numbers."""

    traced: bool
    frame: int
    steps: list[tuple[str, int]]
    tail: int | None


def invent(chance: random.Random, number: int) -> Function:
    def callee() -> int:
        return chance.randint(number + 1, min(number + 12, FUNCTIONS - 1))

    traced = chance.random() < 0.8
    if number == FUNCTIONS - 1:
        return Function(traced, 0, [], None)
    tail = callee() if chance.random() < 0.3 else None
    kinds = ["CALL", "CALL", "THROW", "JUMP"]
    if tail is None:
        kinds += ["SIGNAL", "ALLOCA"] + (["CATCH", "SETJMP"] if traced else [])
    steps = [(chance.choice(kinds), callee()) for _ in range(chance.randint(1, 4))]
    return Function(traced, chance.choice([0, 24, 300, 9000]) if tail is None else 0, steps, tail)


def avoid_stale_returns(graph: list[Function]) -> None:
    """A stated limit: alloca after a call keeps that call's return address intact, which misleads
    if the next call is from or through untraced code."""
    for function in graph:
        if not function.traced or any(kind == "SIGNAL" or not graph[callee].traced
                                      for kind, callee in function.steps):
            function.steps.sort(key=lambda step: step[0] != "ALLOCA")


def avoid_unseen_jumps(graph: list[Function], roots: list[tuple[int, str]]) -> None:
    """A stated limit: after an indirect call, as the signal handler's is, a jump by untraced code
    cannot be told from a new call."""
    handled = [number for number, kind in roots if kind == "SIGNAL"]
    handled += [callee for function in graph for kind, callee in function.steps if kind == "SIGNAL"]
    for number in handled:
        jumper = graph[number]
        while jumper.tail is not None:
            target = graph[jumper.tail]
            target.traced |= jumper.traced and target.tail is not None
            jumper = target


def source(number: int, function: Function) -> str:
    frame = f'char frame[{function.frame}]; __asm__ volatile("" : : "r"(frame));'
    steps = " ".join(f"{kind}(f{callee})" for kind, callee in function.steps)
    end = "NOT_A_TAIL_CALL();" if function.tail is None else f"f{function.tail}();"
    mark = "TRACED" if function.traced else "UNTRACED"
    return f"{mark} void f{number}() {{ {frame if function.frame else ''} {steps} {end} }}\n"


class Model:
    """Runs the graph as the macros of PRELUDE do."""

    def __init__(self, graph: list[Function]) -> None:
        self.graph = graph
        self.ticks = 0
        self.paths = Counter(["main"])

    def go(self) -> bool:
        self.ticks += 1
        return self.ticks < BUDGET

    def call(self, number: int, parent: str, inside: frozenset[str]) -> None:
        """`inside` holds CATCH and SETJMP if there is one to go back to."""
        function = self.graph[number]
        path = f"{parent};f{number}" if function.traced else parent
        self.paths[path] += function.traced
        for kind, callee in function.steps:
            self.step(kind, callee, path, inside)
        if function.tail is not None:
            self.call(function.tail, path, inside)

    def step(self, kind: str, callee: int, path: str, inside: frozenset[str]) -> None:
        if kind in ("THROW", "JUMP"):
            self.ticks += 1
            if self.ticks % 3 == 0 and ("CATCH" if kind == "THROW" else "SETJMP") in inside:
                raise Thrown if kind == "THROW" else Jumped
        elif kind != "ALLOCA" and self.go():
            if kind == "SIGNAL":
                path += ";on_signal"
                self.paths[path] += 1
                inside -= {"CATCH"}
            try:
                self.call(callee, path, inside | {kind})
            except (Thrown, Jumped) as way:
                if kind != ("CATCH" if isinstance(way, Thrown) else "SETJMP"):
                    raise


def main() -> None:
    seed = int(sys.argv[1])
    chance = random.Random(seed)
    graph = [invent(chance, number) for number in range(FUNCTIONS)]
    roots = list(enumerate(["CALL", "CATCH", "SETJMP", "SIGNAL"] * 2))
    avoid_unseen_jumps(graph, roots)
    avoid_stale_returns(graph)
    model = Model(graph)
    while model.go():
        for number, kind in roots:
            model.step(kind, number, "main", frozenset())
    functions = "".join(source(number, graph[number]) for number in reversed(range(FUNCTIONS)))
    calls = " ".join(f"{kind}(f{number})" for number, kind in roots)
    ending = MAIN % ("SA_ONSTACK" if seed % 2 else "0", calls)
    Path("generated.cc").write_text(PRELUDE % BUDGET + functions + ending, encoding="ascii")
    lines = "".join(f"{path} {count}\n" for path, count in model.paths.items())
    Path("expected").write_text(lines, encoding="ascii")


main()
