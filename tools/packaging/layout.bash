# What install and uninstall share. module.mk passes the settings; no path here includes DESTDIR.
# shellcheck disable=SC2034,SC2154

# So that prefix=/usr/local/ is the default too.
for name in prefix bindir libdir includedir datadir; do
  [ -z "${!name}" ] || printf -v "$name" %s "$(realpath -ms "${!name}")"
done

# Every file and folder that installing has made, one a line.
manifest=$libdir/sled/manifest

die() {
  echo "sled: $*" >&2
  exit 1
}

# plugin_for COMPILER: plugin/other_gcc.cc knows these paths too.
plugin_for() {
  local version
  # shellcheck disable=SC2086 # it may have several words
  version=$($1 -dumpfullversion) || return
  echo "$libdir/sled/gcc-$version/sled.so"
}

installed_plugins() {
  local plugin
  for plugin in "$DESTDIR$libdir"/sled/gcc-*/sled.so; do
    [ ! -e "$plugin" ] || echo "${plugin#"$DESTDIR"}"
  done | sort -V
}

# lib/sled.so leads any GCC to its own plugin. It is the default compiler's, which so loads only one;
# or else the oldest's, whose C++ library the others can load.
choose_default_plugin() {
  local plugin
  plugin=$(plugin_for gcc 2>/dev/null) && [ -e "$DESTDIR$plugin" ] ||
    plugin=$(installed_plugins | sed -n 1p)
  install -m 644 "$DESTDIR$plugin" "$DESTDIR$libdir/libsled-plugin.so"
}

refresh_loader_cache() {
  [ "$DESTDIR$libdir" != /usr/local/lib ] || PATH=$PATH:/sbin ldconfig ||
    echo "sled: run ldconfig as root, so that the loader knows what is in $libdir" >&2
}
