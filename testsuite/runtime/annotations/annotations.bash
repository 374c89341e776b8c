# What the tests of annotations share.

load "${BASH_SOURCE[0]%/*}/../../support/shell/sled"

# under_recording COMMAND…: runs it with recording_collector.c named, built with HANDSHAKE.
under_recording() {
  local library=$BATS_RUN_TMPDIR/recording-${HANDSHAKE:-2}.so
  [ -e "$library" ] || compile "$library" support/collectors/recording_collector.c -O0 -D_GNU_SOURCE \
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

# annotations [TRACE]: the trace's, as `kind,domain,name,scope,owner,value`.
annotations() {
  sledtrace annotations --format=csv "${1:-trace.sled}" | sed 1d | cut -d, -f4-9
}

# to_collector SCENARIO: runs ./app in mode=itt.
to_collector() {
  SLED_OPTIONS=mode=itt under_recording ./app "$1" >printed 2>said
  assert_equal "$(cat said)" ''
}

# to_recorder SCENARIO
to_recorder() {
  rm -f trace.sled*
  trace -- "$1" >printed
  sledtrace info --check trace.sled >/dev/null
}

# assert_paths_in_both_modes SCENARIO <<PATHS: a line that starts with `itt ` or `trace ` is
# expected in that mode only.
assert_paths_in_both_modes() {
  local paths
  paths=$(cat)
  to_recorder "$1"
  sed '/^itt /d; s/^trace //' <<<"$paths" | assert_call_paths
  to_collector "$1"
  sed '/^trace /d; s/^itt //' <<<"$paths" | assert_recorded_paths recorded.*
}

# instructions COMMAND…: how many it executes.
instructions() {
  valgrind --tool=callgrind --callgrind-out-file=counted --quiet "$@" >/dev/null &&
    sed -n 's/^summary: //p' counted
}
