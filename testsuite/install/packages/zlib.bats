# The recipes of docs/guides/build-systems.md on a real project, zlib, against an installed Sled.

load ../../support/shell/sled
load ../installed

LIBRARY=(adler32 compress crc32 deflate gzclose gzlib gzread gzwrite infback inffast inflate inftrees
  trees uncompr zutil)

setup_file() {
  need /usr/src/binutils pkg-config
  install_for_file
  tar -xf /usr/src/binutils/binutils-*.tar.xz -C "$BATS_FILE_TMPDIR" --strip-components=1 --wildcards \
    --no-wildcards-match-slash '*/zlib' '*/config' '*/config.*' '*/config-ml.in' '*/ltmain.sh' \
    '*/install-sh' '*/missing' '*/compile' '*/depcomp' '*/mkinstalldirs'
}

setup() {
  cp -a "$BATS_FILE_TMPDIR"/* "$BATS_TEST_TMPDIR"
  cd "$BATS_TEST_TMPDIR/zlib" || return
  PATH=$PREFIX/bin:$PATH
  export CFLAGS='-O0 -w -DHAVE_UNISTD_H'
  printf '[never]\nfun:gzclose\n' >sled.list
}

# assert_compresses MINIGZIP CALLS: it writes 16 KiB at a time, and closes once.
assert_compresses() {
  head -c $((5 * 16384)) /dev/zero >input
  SLED_OPTIONS=output=trace.sled "$1" <input >input.gz
  zcat input.gz | cmp - input
  assert_equal "$(reported_calls 'gzwrite|gzclose')" "$2"
}

@test "its CMake build" {
  need cmake ninja
  recipe CMake | sed 's/(app /(zlib /' >>CMakeLists.txt
  cmake -G Ninja -B out
  cmake --build out --target minigzip
  assert_compresses out/minigzip 'gzwrite 5'
}

@test "its Autotools build" {
  sh -ec "$(recipe Autotools)"
  "$CC" -w -I. test/minigzip.c libz.a -o minigzip
  assert_compresses ./minigzip $'gzclose 1\ngzwrite 5'
}

@test "with Make, through ccache" {
  need ccache
  # shellcheck disable=SC2016 # make expands it
  printf '%s\n' "OBJECTS = ${LIBRARY[*]/%/.o} test/minigzip.o" 'test/minigzip: $(OBJECTS)' \
    "$(recipe Make)" >app.mk
  CCACHE_DIR=$PWD/ccache make -f app.mk CC="ccache $CC" CPPFLAGS=-I.
  assert_compresses test/minigzip 'gzwrite 5'
}

@test "with Meson" {
  need meson ninja
  { echo "project('zlib', 'c')" && recipe Meson; } |
    sed "s|'app.c', 'parse.c'|$(printf "'%s.c', " "${LIBRARY[@]}")'test/minigzip.c'|" >meson.build
  meson setup out
  ninja -C out
  assert_compresses out/app 'gzwrite 5'
}
