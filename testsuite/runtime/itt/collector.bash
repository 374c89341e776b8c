# What the tests of Sled's collector share.

COLLECTOR=$SLED_BUILD/lib/libsled-collector.so

# into_collector COMMAND…: runs it into ./trace.sled, with $OPTIONS too. The collector must find the
# runtime by itself.
into_collector() {
  rm -f trace.sled*
  LD_LIBRARY_PATH='' INTEL_LIBITTNOTIFY64=$COLLECTOR \
    with_options "output=trace.sled ${OPTIONS:-}" "$@"
}

# annotations FIELD…: those fields of each annotation in ./trace.sled, leaving out empty ones.
annotations() {
  sledtrace annotations --format=csv trace.sled | python3 -c '
import csv, sys
for row in csv.DictReader(sys.stdin):
    print(*filter(None, map(row.__getitem__, sys.argv[1:])))' "$@"
}

# assert_annotations <<LINES
assert_annotations() {
  assert_equal "$(annotations kind domain name scope owner value)" "$(cat)"
}

thread_names() {
  sledtrace info trace.sled | sed -nE '/tid .* thread$/,/^$/s/^ *([0-9]+ +){3}//p'
}
