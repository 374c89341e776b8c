# What each library exports. Programs come to depend on these, so symbols/ may only grow.

load ../support/shell/sled

# exported LIBRARY: with versions.
exported() {
  nm -D --defined-only --with-symbol-versions "$SLED_BUILD/lib/$1" | awk '$2 != "A" { print $3 }' | LC_ALL=C sort
}

public_names() {
  sed -n 's/@@SLED_[0-9].*//p' "$TESTSUITE/install/symbols/libsled" | LC_ALL=C sort
}

# dynamic_entries TAG FILE
dynamic_entries() {
  readelf -d "$SLED_BUILD/$2" | sed -n "s/.*($1).*\[\(.*\)\]/\1/p"
}

@test "the runtime exports these symbols, under this soname" {
  assert_equal "$(exported libsled.so)" "$(<"$TESTSUITE/install/symbols/libsled")"
  assert_equal "$(dynamic_entries SONAME lib/libsled.so)" libsled.so.1
}

@test "the static runtime has the public ones, and no other global" {
  assert_equal "$(nm -gj --defined-only "$SLED_BUILD/lib/libsled-static.o" | LC_ALL=C sort)" "$(public_names)"
}

@test "the public ones are what the headers declare, and the bootstrap's entry" {
  assert_equal "$(public_names | grep -vx sled_module_notify)" \
    "$(sed -nE 's/^(extern )?SLED_API[^(]*[ *](sled_[a-z_]+)[(;].*/\2/p' "$ROOT"/runtime/include/sled/* | LC_ALL=C sort)"
}

@test "the collector exports what ITT's clients look for" {
  assert_equal "$(exported libsled-collector.so)" "$(<"$TESTSUITE/install/symbols/libsled-collector")"
}

@test "the plugin exports what GCC looks for" {
  assert_equal "$(exported sled.so)" $'plugin_init\nplugin_is_GPL_compatible'
}

@test "sledctl needs only libc and elfutils" {
  assert_equal "$(dynamic_entries NEEDED bin/sledctl | grep -v '^ld-' | xargs)" 'libdw.so.1 libelf.so.1 libc.so.6'
}
