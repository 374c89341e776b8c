# What the tests of processes, files and stress share.

load "${BASH_SOURCE[0]%/*}/sled"

# build_once SOURCE [FLAG…]: from setup_file, makes the ./app of every test in the file.
build_once() {
  cd "$BATS_FILE_TMPDIR" && build "$@" -D_GNU_SOURCE -pthread
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  [ ! -e "$BATS_FILE_TMPDIR/app" ] || cp "$BATS_FILE_TMPDIR/app" .
}

# sized QUICK FULL
sized() {
  if [ "${SLED_STRESS:-}" = 1 ]; then echo "$2"; else echo "$1"; fi
}

# info FIELD [TRACE]
info() {
  sledtrace info "${2:-trace.sled}" 2>/dev/null | sed -n "s/^$1  *//p"
}

# in_private_mounts COMMAND…
in_private_mounts() {
  if [ "$(id -u)" = 0 ]; then unshare --mount "$@"; else unshare --mount --map-root-user "$@"; fi
}
