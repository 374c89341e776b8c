#!/usr/bin/env bats
# Libraries come and go, and files change, but every call keeps its own name.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the loader expands $ORIGIN

load ../../support/shell/processes

# library FILE FUNCTION [FLAG…]
library() {
  compile "$1" support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC -DWORK="$2" "${@:3}"
}

setup_file() {
  build_once runtime/patching/loading.c -ldl -Wl,-rpath,'$ORIGIN/lib'
  mkdir lib
  library lib/one.so one
  library lib/two.so two
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/{app,lib} .
}

# paths_of COUNT: each library was run that often.
paths_of() {
  printf '%s\n' "load_all;run $((2 * $1))" "load_all;run;one $1" "load_all;run;two $1"
}

# merged: adds up paths that differ only in the module that tells two functions of one name apart.
merged() {
  sed -E 's/ [[(][^;]*[])]//g' | awk '{ calls[$1] += $2 } END { for (path in calls) print path, calls[path] }' |
    grep ';' | LC_ALL=C sort
}

@test "libraries found by \$ORIGIN keep their names when many threads open and close them" {
  for mode in trace 'trace mode=flight' 'trace mode=profile' collect; do
    # shellcheck disable=SC2086 # a command and its option
    run -0 --separate-stderr $mode -- 40 8 one.so '$ORIGIN/lib/two.so'
    assert_equal "$output" $((40 * 8 * 2 * 7))
    assert_equal "$(call_paths | merged)" "$(paths_of 320)"
    sledtrace info --check trace.sled
  done
  assert_equal "$(collected | merged)" "$(paths_of 320)"
}

# qemu does not reuse addresses.
# bats test_tags=native
@test "another library at the same address has its own names, with build ids or none" {
  for style in sha1 none; do
    for name in one two; do library lib/$name.so $name -Wl,--build-id=$style; done
    for mode in trace collect; do
      run -0 --separate-stderr $mode -- 10 1 one.so two.so
      ((stderr > 0))
    done
    assert_equal "$(call_paths | merged)" "$(paths_of 10)"
    assert_equal "$(collected | merged)" "$(paths_of 10)"
  done
}

# Python is installed only for this machine.
# bats test_tags=native
@test "Python can be the host, and can fork, and replace a library that it has closed" {
  need python3
  python=$(python3 -c 'import sys; print(sys.executable)')
  cat >host.py <<'PYTHON'
import _ctypes, ctypes, os, subprocess
for name in "one", "two":
    subprocess.run(["cp", "--remove-destination", f"lib/{name}.so", "same.so"], check=True)
    library = ctypes.CDLL("./same.so")
    print(library.run(), flush=True)
    if os.fork() == 0:
        os._exit(0)
    os.wait()
    _ctypes.dlclose(library._handle)
PYTHON
  SLED_OPTIONS="output=trace.sled quiet=1" run -0 "$python" host.py
  assert_equal "$output" $'7\n7'
  assert_equal "$(call_paths trace.sled* | merged)" $'run;one 1\nrun;two 1'
  sledtrace info --check trace.sled*
  SLED_OPTIONS=mode=itt run -0 under_collector "$python" host.py
  assert_equal "$output" $'7\n7'
  assert_collected <<<$'run 2\nrun;one 1\nrun;two 1'
}

@test "a trace keeps its names after the binaries are rebuilt, or deleted" {
  trace -- 1 1 one.so two.so
  library lib/one.so other
  build support/programs/calls.c
  assert_equal "$(call_paths | merged)" "$(paths_of 1)"
  rm -r app lib
  assert_equal "$(call_paths | merged)" "$(paths_of 1)"
  sledtrace info --check trace.sled
}
