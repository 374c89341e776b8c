# For tests of an installed Sled. Nothing of the build folder is on their search paths.

unset LD_LIBRARY_PATH LIBRARY_PATH MAKEFLAGS MAKELEVEL
PATH=${PATH#"$SLED_BUILD/bin:"}

# How make is told of the compilers under test.
COMPILERS=(CC="$CC" CXX="$CXX")
[ -z "$SLED_TARGET" ] || COMPILERS=(CC="$HOST_CC" CXX=g++ TARGET="$SLED_TARGET" TOOLS_FROM="$SLED_BUILD")

sandbox() {
  "$TESTSUITE/install/sandbox" "$@"
}

need_sandbox() {
  sandbox true || lacking 'mount namespaces and overlayfs'
}

# overlayfs leaves folders that even their owner cannot read.
teardown() {
  [ ! -d "$BATS_TEST_TMPDIR/work" ] || chmod -R u+rwX "$BATS_TEST_TMPDIR/work"
}

files_in() {
  find "$@" ! -type d -printf '%P\n' | LC_ALL=C sort
}

# assert_traces_spell SLEDTRACE [RUNNER…]: in the sandbox, ./app, which is the example spell.c, finds
# the runtime with no help, and its trace is right.
assert_traces_spell() {
  rm -f tmp/trace.sled
  sandbox env SLED_OPTIONS=output=tmp/trace.sled "${@:2}" ./app
  assert_equal "$(sandbox "$1" export --format=folded --weight=calls tmp/trace.sled | LC_ALL=C sort)" \
    'main 1
main;handle_request 1000
main;handle_request;is_known 1000
main;handle_request;suggest 1
main;handle_request;suggest;edit_distance 2000
main;load_dictionary 1'
}

# copy_build FOLDER: all that `make install` needs of the build, without what other tests put there.
copy_build() {
  mkdir -p "$1/obj"
  cp -a "$SLED_BUILD"/{bin,install,lib,portable,share} "$1"
  find "$SLED_BUILD/obj" -mindepth 1 -maxdepth 1 ! -name fuzz -exec cp -a -t "$1/obj" {} +
}

# install_for_file: installs a copy of the build, for a whole file's tests, and points build systems at it.
install_for_file() {
  export PREFIX=$BATS_FILE_TMPDIR/prefix
  copy_build "$BATS_FILE_TMPDIR/build"
  make -s -C "$ROOT" BUILD="$BATS_FILE_TMPDIR/build" "${COMPILERS[@]}" install prefix="$PREFIX"
  rm -r "$BATS_FILE_TMPDIR/build"
  export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig CMAKE_PREFIX_PATH=$PREFIX CC CXX
}

# recipe HEADING: the code under that heading of docs/guides/build-systems.md, with the compilers under test.
recipe() {
  awk -v heading="## $1" '/^## / { here = $0 == heading } /^```/ { code = !code; next } here && code' \
    "$ROOT/docs/guides/build-systems.md" | sed -E "s#(^|[ \"])gcc #\1$CC #; s#\"g\+\+ #\"$CXX #" | grep .
}
