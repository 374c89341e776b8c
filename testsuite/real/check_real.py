"""Tries Sled on other people's code, from Debian's packages. `make check-real` runs this."""

import argparse
import os
import sys
from collections.abc import Callable

import attach_nginx
import attach_redis
import causes
import only_sleds
import projects
import torture
from workshop import ARCH, TARGET, Results

PARTS: dict[str, Callable[[argparse.Namespace], Results]] = {
    "code-zlib": lambda _: only_sleds.check(only_sleds.minigzip()),
    "code-duktape": lambda _: only_sleds.check(only_sleds.duktape()),
    "code-googletest": lambda _: only_sleds.check(only_sleds.googletest()),
    "zlib": lambda options: projects.check(projects.ZLIB, options.jobs),
    "binutils": lambda options: projects.check(projects.BINUTILS, options.jobs),
    "googletest": lambda options: projects.check(projects.GOOGLETEST, options.jobs),
    "redis": lambda options: attach_redis.check(options.jobs),
    "nginx": lambda options: attach_nginx.check(options.jobs),
    "causes": lambda options: causes.check(options.jobs),
    "torture": lambda options: torture.check(options.jobs, options.one_in),
}
if TARGET:
    # Their build systems and tests are set up for this machine's processor.
    del PARTS["zlib"], PARTS["binutils"], PARTS["googletest"]
if ARCH != "x86_64":
    # Only x86-64 can attach.
    del PARTS["redis"], PARTS["nginx"], PARTS["causes"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--one-in", type=int, default=1, metavar="N", help="sample GCC's tests")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    options = parser.parse_args()
    for part in options.parts:
        if part not in PARTS:
            parser.error(f"no part '{part}'; there are {', '.join(PARTS)}")

    results = [PARTS[part](options) for part in options.parts or PARTS]
    failures = sum(part.failures for part in results)
    reused = sum(part.reused for part in results)
    seconds = sum(os.times()[:4])
    print(f"{failures} failures; {reused} results kept from earlier runs; {seconds:.0f} s of CPU")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
