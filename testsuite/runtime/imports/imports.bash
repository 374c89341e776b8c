# What the tests of library calls share.

load "${BASH_SOURCE[0]%/*}/../../support/shell/sled"

# build_library: from setup_file.
build_library() {
  cd "$BATS_FILE_TMPDIR" || return
  echo 'OLD {}; NEW { lib_*; *twice; } OLD;' >versions
  compile libplain.so runtime/imports/library.c -shared -fPIC -fexceptions -Wl,--version-script=versions
}

# build_user SOURCE [FLAG…]: makes ./app, linked with that library.
build_user() {
  build "runtime/imports/$1" -D_GNU_SOURCE "${@:2}" -rdynamic -pthread "$BATS_FILE_TMPDIR/libplain.so"
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/app" .
}

# assert_scenario NAME OPTION… <<PATHS: it runs to its end with nothing said, and makes these calls
# below its own.
assert_scenario() {
  run --separate-stderr trace "${@:2}" -- "$1"
  # shellcheck disable=SC2154 # run sets these
  assert_equal "$status $output$stderr" '0 done'
  assert_calls_below "$1"
  sledtrace info --check trace.sled >/dev/null
}

assert_calls_below() {
  assert_equal "$(call_paths 2>/dev/null | sed -n "s/^main;$1;//p")" "$(LC_ALL=C sort)"
}
