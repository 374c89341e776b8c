# What the tests of annotations share.

load ../lib/sled

# under_recording COMMAND…: runs it with recording_collector.c named, built with HANDSHAKE.
under_recording() {
  local library=$BATS_RUN_TMPDIR/recording-${HANDSHAKE:-2}.so
  [ -e "$library" ] || compile "$library" lib/recording_collector.c -O0 -D_GNU_SOURCE \
    -DHANDSHAKE="${HANDSHAKE:-2}" -shared -fPIC -Wl,-z,now || return
  rm -f recorded.*
  INTEL_LIBITTNOTIFY64=$library "$@"
}

# recorded_calls [FILE…]: all but the handshake and the making of handles.
recorded_calls() {
  [ $# -gt 0 ] || set -- recorded.*
  grep -Ehv '^[0-9]+ (api_init|[a-z_]+_create) ' "$@"
}

# recorded_paths [FILE…]: as call_paths. An end out of order, or one that is missing, adds a line.
recorded_paths() {
  recorded_calls "$@" | awk '
    $2 == "task_begin" {
      depth = ++open[$1]
      domain[$1, depth] = $3
      calls[path[$1, depth] = (depth > 1 ? path[$1, depth - 1] ";" : "") $4]++
    }
    $2 == "task_end" { if (domain[$1, open[$1]] == $3) open[$1]--; else print "stray end in", $3 }
    END {
      for (name in calls) print name, calls[name]
      for (thread in open) if (open[thread]) print "open", path[thread, open[thread]]
    }' | LC_ALL=C sort
}

# assert_recorded_paths [FILE…] <<PATHS
assert_recorded_paths() {
  assert_equal "$(recorded_paths "$@")" "$(LC_ALL=C sort)"
}
