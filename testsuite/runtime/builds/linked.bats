#!/usr/bin/env bats
# However it is linked and packaged, a program does what a plain build does, with the right paths.

load builds

# Two objects with sleds and one without all hold the inline function `shared`.
setup_file() {
  local shared='extern "C" { TRACED inline int shared(int x) { if (x > 9) __builtin_abort(); return x; }'
  cd "$BATS_FILE_TMPDIR" || return
  echo "$shared int dead() { return 7; } TRACED int twin_a(int x) { return shared(x) + 1; } }" >a.cc
  echo "$shared int twin_a(int); TRACED int twin_b(int x) { return shared(x) + 1; } }
    int main() { return __builtin_printf(\"%d\", twin_a(1) + twin_b(2)); }" >b.cc
  echo "$shared int (*pointer)(int) = shared; }" >bare.cc
  for name in a b; do
    compile $name.o $name.cc -c -include traced.h -ffunction-sections -fplugin="$PLUGIN"
  done
  compile bare.o bare.cc -c -include traced.h
  compile plain a.cc b.cc -include traced.h
  ar rc a.a a.o
  ld -r a.o b.o -o both.o
  # These serve every processor, but a cross compiler does not look for them on the PATH.
  mkdir linkers
  for name in ld.lld ld.mold; do
    ! command -v $name >/dev/null || ln -s "$(command -v $name)" linkers
  done
  export COMPILER_PATH=$PWD/linkers
}

OUTER=$'main 1\nmain;twin_a 1\nmain;twin_b 1'
ALL=$OUTER$'\nmain;twin_a;shared 1\nmain;twin_b;shared 1'

# assert_linked_by LINKER FLAG: the copy of `shared` that comes first is the one that stays.
assert_linked_by() {
  local inputs
  need "ld.$1"
  cp "$BATS_FILE_TMPDIR"/{*.[oa],plain} .
  for inputs in 'b.o a.a bare.o' 'both.o bare.o' 'bare.o a.o b.o'; do
    echo "$inputs"
    # shellcheck disable=SC2086 # several files
    "$CC" -fuse-ld="$1" -Wl,--gc-sections,--fatal-warnings "$2" $inputs -o app
    if [[ $inputs == bare* ]]; then assert_like_plain <<<"$OUTER"; else assert_like_plain <<<"$ALL"; fi
  done
}

@test "GNU ld, with --gc-sections, archives, ld -r and objects built without the plugin" {
  assert_linked_by bfd -pie
}

@test "gold, with those and --icf" {
  assert_linked_by gold -Wl,--icf=all
}

@test "lld, with those and --icf" {
  assert_linked_by lld -Wl,--icf=all
}

@test "mold, with those and --icf" {
  assert_linked_by mold -Wl,--icf=all
}

# lld cannot load GCC's LTO plugin, so it links the machine code of fat objects.
@test "-flto, with each linker" {
  need ld.gold ld.lld ld.mold
  compile plain plugin/shapes.c -flto
  compile shapes.o plugin/shapes.c -c -flto -ffat-lto-objects -fplugin="$PLUGIN"
  for linker in bfd gold lld mold; do
    echo "$linker"
    "$CC" -O2 -flto -fuse-ld=$linker -fplugin="$PLUGIN" shapes.o -o app
    shapes_paths | assert_like_plain
  done
}

@test "a stripped program keeps its names" {
  build_both plugin/shapes.c
  strip --strip-all app
  shapes_paths | assert_like_plain
}

@test "with names=no, a stripped program's trace is named from its separate debug file" {
  build_both plugin/shapes.c -g -Wl,--build-id
  build plugin/shapes.c -g -Wl,--build-id -fplugin-arg-sled-names=no
  objcopy --only-keep-debug app app.debug
  objcopy --strip-all --add-gnu-debuglink=app.debug app
  assert_equal "$(outcome trace)" "$(outcome ./plain)"
  shapes_paths | assert_call_paths
  assert_equal "$(outcome collect)" "$(outcome ./plain)"
}

@test "ccache gives another folder the same bytes, and never an object built another way" {
  need ccache
  export CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=$PWD/no.conf
  cached() {
    mkdir "$1"
    cp "$TESTSUITE/plugin/shapes.c" "$TESTSUITE/support/include/traced.h" "$1"
    (cd "$1" && ccache "$CC" -O2 -c shapes.c "${@:2}" && "$CC" shapes.o -o app)
  }
  cached without
  cached first -fplugin="$PLUGIN"
  cached second -fplugin="$PLUGIN"
  cached nameless -fplugin="$PLUGIN" -fplugin-arg-sled-names=no
  assert_equal "$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }')" 1
  cmp first/app second/app
  cp without/app plain
  cp second/app app
  shapes_paths | assert_like_plain
}
