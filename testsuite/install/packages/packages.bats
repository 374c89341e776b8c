# Sled as others get it: a tarball, a git URL or Debian packages, with the sources gone afterwards.

load ../../support/shell/sled
load ../installed

AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)

setup_file() {
  [ "$(id -u)" = 0 ] || lacking 'root, to become another user'
  cd "$BATS_FILE_TMPDIR" || return
  chmod o+x "$BATS_RUN_TMPDIR"
  make -s -C "$ROOT" BUILD="$PWD" dist
  mkdir source
  tar -xf sled-*.tar.gz -C source --strip-components=1
  make -s -j"$(nproc)" -C source
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  need_sandbox
  chmod a+rwx . tmp
  cp "$ROOT/docs/examples/spell.c" app.c
  cp -a "$BATS_FILE_TMPDIR/source" .
}

make_source() {
  sandbox make -s -j"$(nproc)" -C source "$@"
}

# assert_works COMPILER PLUGIN [SLEDTRACE]: for an ordinary user.
assert_works() {
  rm -f app
  sandbox "${AS_USER[@]}" "$1" -O2 -fplugin="$2" app.c -o app
  assert_traces_spell "${3:-sledtrace}" "${AS_USER[@]}"
}

assert_nothing_left() {
  assert_equal "$(find local usr -iname '*sled*')" ''
  assert_equal "$(find local -mindepth 1)" ''
  run -1 grep -c sled etc/ld.so.cache
}

@test "the unpacked tarball, with no git, makes the same tarball" {
  (umask 077 && make_source dist)
  cmp source/build/sled-*.tar.gz "$BATS_FILE_TMPDIR"/sled-*.tar.gz
}

@test "installed from the tarball" {
  make_source install
  rm -r source
  assert_works gcc sled.so
}

@test "installed by an ordinary user, under a prefix of their own" {
  chown -R 65534 source
  sandbox "${AS_USER[@]}" make -s -C source install prefix="$PWD/home"
  rm -r source
  assert_works gcc "$PWD/home/lib/sled.so" home/bin/sledtrace
}

@test "installed from a git URL" {
  [ -e "$ROOT/.git" ] || skip 'these sources are not from git'
  rm -r source
  git clone -q --depth=1 "file://$ROOT" source
  make_source install
  rm -rf source
  assert_works gcc sled.so
}

@test "two compilers each find their own plugin, and are uninstalled apart" {
  need gcc-11 g++-11
  local older=(CC=gcc-11 CXX=g++-11 BUILD=build/11) compiler
  make_source install "${older[@]}"
  run -1 sandbox gcc -fplugin=sled.so app.c
  assert_contains "$output" 'was built for another GCC'
  make_source install
  for compiler in gcc gcc-11; do
    assert_works "$compiler" sled
    assert_works "$compiler" sled.so
  done
  sandbox gcc-11 -O2 -flto -fplugin=sled.so -fplugin-arg-sled-verbose app.c -o app 2>said
  assert_contains "$(<said)" edit_distance

  make_source uninstall
  assert_works gcc-11 sled
  assert_works gcc-11 sled.so
  run -1 sandbox gcc -fplugin=sled app.c
  make_source install
  make_source uninstall "${older[@]}"
  assert_works gcc sled.so
  make_source install "${older[@]}"
  make_source uninstall-all
  assert_nothing_left

  make_source install prefix="$PWD/both"
  make_source install prefix="$PWD/both" "${older[@]}"
  for compiler in gcc gcc-11; do assert_works "$compiler" "$PWD/both/lib/sled.so" both/bin/sledtrace; done
}

@test "a cross compiler's Sled has the target's runtime and sledctl, and spares the native one" {
  local target=aarch64-linux-gnu
  local emulated=(qemu-aarch64 -L "/usr/$target")
  need "$target-gcc" qemu-aarch64
  make_source install
  run -2 make_source install TARGET="$target" prefix=/usr/local
  assert_contains "$output" 'libsled.so.1 is for another architecture than aarch64'
  make_source install TARGET="$target"
  assert_works gcc sled.so
  sandbox "$target-gcc" -O2 -fplugin=sled app.c -o app
  assert_traces_spell sledtrace "${emulated[@]}"
  make_source uninstall TARGET="$target"
  make_source uninstall
  assert_nothing_left

  make_source install TARGET="$target" prefix="$PWD/cross"
  rm -r source
  "$target-gcc" -O2 -fplugin="$PWD/cross/lib/sled.so" app.c -o app
  assert_traces_spell cross/bin/sledtrace "${emulated[@]}"
  assert_equal "$("${emulated[@]}" cross/lib/sled/aarch64/sledctl --version)" "$(cross/bin/sledctl --version)"
}

@test "the Debian packages work, the runtime's alone too, and purging leaves nothing" {
  need dpkg-shlibdeps
  local dpkg=(sandbox env PATH=/usr/sbin:/usr/bin:/sbin:/bin dpkg --log=/dev/null --no-triggers)
  DEBFULLNAME='A Tester' DEBEMAIL=tester@example.org make_source deb
  mv source/build/*.deb .
  rm -r source
  [[ $(dpkg-deb -f sled-runtime_*.deb Depends) =~ ^libc6\ \([^,]*$ ]]
  assert_equal "$(dpkg-deb -f sled_*.deb Maintainer)" 'A Tester <tester@example.org>'
  assert_contains "$(dpkg-deb -f sled_*.deb Depends)" "gcc-$(gcc -dumpversion) (= "

  "${dpkg[@]}" --install sled-runtime_*.deb sled_*.deb
  assert_works gcc sled
  assert_works gcc sled.so
  sandbox "${AS_USER[@]}" sledtrace record -o tmp/recorded.sled -- ./app

  "${dpkg[@]}" --purge sled
  assert_traces_spell "$BATS_FILE_TMPDIR/source/build/bin/sledtrace" "${AS_USER[@]}"
  sandbox sledctl --version

  "${dpkg[@]}" --purge sled-runtime
  assert_equal "$(find usr -iname '*sled*')" ''
}
