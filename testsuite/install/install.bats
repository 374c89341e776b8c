# make install and make uninstall, in a sandbox that leaves the machine as it was.

load ../support/shell/sled
load installed

GCC_FOLDER=$(realpath -m "$("$CC" -print-file-name=plugin)")
LOCAL=local${SLED_TARGET:+/$SLED_TARGET}

# installed: every file, but for the pages of docs/.
installed() {
  printf '%s\n' bin/{sledctl,sledmap,sledtrace} include/sled/{disabled.hpp,jit.h,sled.h,sled.hpp} \
    lib/cmake/Sled/SledConfig{,Version}.cmake lib/pkgconfig/{libsled,sled}.pc \
    lib/libsled{-collector.so,-plugin.so,-static.o,.a,.so,.so.1} lib/sled.so lib/sled/{manifest,run-path.specs} \
    "lib/sled/gcc-$("$CC" -dumpfullversion)/sled.so" share/doc/sled/LICENSE \
    ${SLED_TARGET:+"lib/sled/$ARCH/sledctl"} \
    share/bash-completion/completions/{sledctl,sledmap,sledtrace} \
    share/man/man1/{sledctl,sledmap,sledtrace}.1 share/man/man7/{sled,SLED_OPTIONS}.7 | LC_ALL=C sort
}

assert_installed_in() {
  assert_equal "$(files_in "$1" | grep -vE '^share/doc/sled/(examples/|.*\.(md|png)$)')" "$(installed)"
  cmp "$ROOT/docs/reference/options.md" "$1/share/doc/sled/reference/options.md"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  need_sandbox
  copy_build build
  cp "$ROOT/docs/examples/spell.c" app.c
}

sandboxed_make() {
  sandbox make -s -C "$ROOT" BUILD="$PWD/build" "${COMPILERS[@]}" "$@"
}

# A cross compiler's plugin is not on the loader's path.
# bats test_tags=native
@test "after a default install the literal -fplugin=sled.so works, until uninstall" {
  mkdir -p local/bin
  sandboxed_make install
  assert_installed_in local
  assert_equal "$(files_in etc)" ld.so.cache
  rm -r build

  sandbox "$CC" -O2 -fplugin=sled.so app.c -o app
  assert_traces_spell sledtrace
  sandbox "$CC" -O2 -fplugin=sled.so -static app.c -lsled -o app
  assert_traces_spell sledtrace

  sandboxed_make uninstall
  assert_equal "$(find local)" $'local\nlocal/bin'
  assert_equal "$(files_in usr plugin)" ''
  run -1 grep -c sled etc/ld.so.cache
}

@test "after a default install -fplugin=sled works, for a cross compiler too" {
  mkdir -p ".$GCC_FOLDER"
  sandboxed_make install
  assert_installed_in "$LOCAL"
  rm -r build

  sandbox "$CC" -O2 -fplugin=sled app.c -o app
  assert_traces_spell "/usr/$LOCAL/bin/sledtrace"
  sandbox "$CC" -O2 -fplugin=sled -static app.c -L"/usr/$LOCAL/lib" -lsled -o app
  assert_traces_spell "/usr/$LOCAL/bin/sledtrace"

  sandboxed_make uninstall
  assert_equal "$(files_in local usr plugin)" ''
}

@test "another prefix holds everything, readable by all, and programs find the runtime there" {
  local prefix="$PWD/R&D tools"
  (umask 077 && sandboxed_make install prefix="$prefix")
  assert_installed_in "$prefix"
  assert_equal "$(find "$prefix" ! -perm -o=r)" ''
  assert_equal "$(files_in local etc usr plugin cache)" ''
  rm -r build

  sandbox "$CC" -O2 -fplugin="$prefix/lib/sled.so" app.c -o app
  assert_traces_spell "$prefix/bin/sledtrace"

  need pkg-config
  cp "$TESTSUITE"/install/project/* .
  eval "$CC -DANNOTATED app.c parse.c -o app $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs sled)"
  ./app

  touch "$prefix/bin/other"
  sandboxed_make uninstall prefix="$prefix"
  assert_equal "$(cd "$prefix" && find .)" $'.\n./bin\n./bin/other'
}

@test "DESTDIR holds everything, and no program remembers it" {
  sandboxed_make install DESTDIR="$PWD/staging area"
  assert_installed_in "staging area/usr/$LOCAL"
  assert_equal "$(readlink "staging area$GCC_FOLDER/sled.so")" \
    "/usr/$LOCAL/lib/sled/gcc-$("$CC" -dumpfullversion)/sled.so"
  assert_equal "$(files_in local etc usr plugin cache)" ''
  run -1 grep -rl 'staging area' 'staging area'

  compile app app.c -fplugin="$PWD/staging area/usr/$LOCAL/lib/sled.so"
  assert_equal "$(strings app | grep /libsled)" "/usr/$LOCAL/lib/libsled.so.1"

  sandboxed_make uninstall DESTDIR="$PWD/staging area"
  assert_equal "$(files_in 'staging area')" ''
}

@test "a relative prefix is refused" {
  run -2 sandboxed_make install prefix=here
  assert_contains "$output" "'here/lib' is not an absolute path"
}

@test "make demo names the slow request's key, its wait and the lock's holder, as the README shows" {
  run -0 sandboxed_make demo
  assert_contains "$output" "/build/demo/store.html in a browser"
  for text in "$output" "$(<"$ROOT/README.md")"; do
    assert_contains "$text" 'slow=handle@30ms waits=1 values=handle@request.key'
    assert_contains "$text" '1. handle(request.key="user:'
    assert_contains "$text" 'handle > lookup > pthread_mutex_lock'
    assert_contains "$text" 'lock cache_lock, held by thread '
    assert_contains "$text" 'janitor > evict > flush_table > write'
  done
  for name in user: cache_lock flush_table; do
    grep -q "$name" build/demo/store.html
  done
}
