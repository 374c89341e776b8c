"""Redis, nginx and LevelDB, built by their own build systems with only the plugin's flag added."""

import os
import sys
from pathlib import Path

import debian_source
import workshop
from workshop import PLUGIN, WITH_SLED, run


def source_copy(package: str) -> Path:
    """Both build in their source tree. The copy lasts until the plugin changes."""
    folder = workshop.folder_for(package, workshop.digest([PLUGIN]))
    run(["cp", "-au", f"{debian_source.fetched(package)}/.", "."], folder)
    return folder


def make_redis(top: Path, flags: str, jobs: int) -> Path:
    """With Debian's patches, Redis links only with the system's jemalloc."""
    workshop.packaged("include/jemalloc/jemalloc.h", "libjemalloc-dev")
    command = ["nice", "make", f"-j{jobs}", "USE_SYSTEM_JEMALLOC=yes", "redis-server"]
    run(command, top / "src", None, CFLAGS=flags)
    return top / "src/redis-server"


def redis(jobs: int) -> Path:
    return make_redis(source_copy("redis"), WITH_SLED, jobs)


def plain_redis(jobs: int) -> Path:
    folder = workshop.folder_for("plain-redis", "plain")
    run(["cp", "-au", f"{debian_source.fetched('redis')}/.", "."], folder)
    return make_redis(folder, "", jobs)


def nginx(jobs: int) -> Path:
    folder = source_copy("nginx")
    if not (folder / "objs/ngx_modules.c").exists():
        # These two modules would need PCRE and zlib.
        without = ["--without-http_rewrite_module", "--without-http_gzip_module"]
        run(["nice", "./configure", f"--with-cc-opt={WITH_SLED}", *without], folder)
    run(["nice", "make", f"-j{jobs}"], folder)
    return folder / "objs/nginx"


def leveldb(jobs: int) -> Path:
    workshop.packaged("include/gmock/gmock.h", "libgmock-dev")
    folder = workshop.folder_for("leveldb", workshop.digest([PLUGIN]))
    run(["cmake", debian_source.fetched("leveldb"), "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
         "-DLEVELDB_BUILD_TESTS=OFF", f"-DCMAKE_CXX_FLAGS={WITH_SLED}"], folder)
    run(["nice", "make", f"-j{jobs}", "db_bench"], folder)
    return folder / "db_bench"


if __name__ == "__main__":
    # For the benchmarks.
    print({"redis": redis, "plain-redis": plain_redis}[sys.argv[1]](os.cpu_count() or 1))
