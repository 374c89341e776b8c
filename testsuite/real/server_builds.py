"""Redis and nginx, built by their own build systems with only the plugin's flag added."""

from pathlib import Path

import debian_source
import workshop
from workshop import PLUGIN, WITH_SLED, run


def source_copy(package: str) -> Path:
    """Both build in their source tree. The copy lasts until the plugin changes."""
    folder = workshop.folder_for(package, workshop.digest([PLUGIN]))
    run(["cp", "-au", f"{debian_source.fetched(package)}/.", "."], folder)
    return folder


def redis(jobs: int) -> Path:
    """With Debian's patches, Redis links only with the system's jemalloc."""
    workshop.packaged("include/jemalloc/jemalloc.h", "libjemalloc-dev")
    folder = source_copy("redis") / "src"
    command = ["nice", "make", f"-j{jobs}", "USE_SYSTEM_JEMALLOC=yes", "redis-server"]
    run(command, folder, None, CFLAGS=WITH_SLED)
    return folder / "redis-server"


def nginx(jobs: int) -> Path:
    folder = source_copy("nginx")
    if not (folder / "objs/ngx_modules.c").exists():
        # These two modules would need PCRE and zlib.
        without = ["--without-http_rewrite_module", "--without-http_gzip_module"]
        run(["nice", "./configure", f"--with-cc-opt={WITH_SLED}", *without], folder)
    run(["nice", "make", f"-j{jobs}"], folder)
    return folder / "objs/nginx"
