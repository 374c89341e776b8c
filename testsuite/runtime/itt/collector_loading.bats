# An outside collector or JIT profiler is loaded, and let go, at any moment without harm.

load ../../support/shell/sled

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  compile lazy.so support/collectors/closing_collector.c -D_GNU_SOURCE -shared -fPIC -DUNRESOLVED -Wl,-z,lazy
  compile sealed.so support/collectors/closing_collector.c -D_GNU_SOURCE -shared -fPIC -fno-plt -Wl,-z,now,-z,relro
  compile library.so runtime/itt/collector_loading.c -DLIBRARY -shared -fPIC -lsled
  build runtime/itt/collector_loading.c -rdynamic -lsled -pthread -ldl
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
}

# heard VARIABLE LIBRARY [MOMENT]: what the library printed, on one line.
heard() {
  local output
  output=$(timeout 20 env "$1=$PWD/$2" ./app "${@:3}" 2>&1) || output+=" status $?"
  echo "${output//$'\n'/, }"
}

tasks() {
  heard INTEL_LIBITTNOTIFY64 "$@"
}

methods() {
  heard INTEL_JIT_PROFILER64 "$@"
}

sorted() {
  sed 's/, /\n/g' | LC_ALL=C sort | xargs
}

@test "a collector or profiler may have symbols that nothing defines" {
  assert_equal "$(tasks lazy.so)" 'begin main, end default, closed now'
  assert_equal "$(methods lazy.so)" 'method main, closed now'
}

@test "the first annotation may come while another thread is in a constructor that annotates" {
  assert_equal "$(tasks sealed.so loading | sorted)" \
    'begin constructor begin main closed now end default end default'
  assert_equal "$(methods sealed.so loading | sorted)" 'closed now method constructor method main'
}

@test "such a constructor may begin in the middle of the handshake" {
  assert_equal "$(GREETING_WAITS=1 tasks sealed.so | sorted)" \
    'begin constructor begin main closed now end default end default'
  assert_equal "$(GREETING_WAITS=1 methods sealed.so | sorted)" \
    'closed now method constructor method main'
}

@test "annotations and generated code stop at the exit handlers, whenever those were registered" {
  for library in lazy.so sealed.so; do
    for way in atexit on_exit late; do
      assert_equal "$(CLOSING=$way tasks $library exit)" 'begin main, end default, closed now'
      assert_equal "$(CLOSING=$way methods $library exit)" 'method main, closed now'
    done
  done
}

@test "one library may be both the collector and the profiler" {
  assert_equal "$(CLOSING=late INTEL_JIT_PROFILER64=$PWD/sealed.so tasks sealed.so exit)" \
    'begin main, end default, method main, closed now'
}

@test "they stop at its destructors too" {
  [[ $(CLOSING=destructor tasks sealed.so library) == *'begin constructor'*', closed now' ]]
  [[ $(CLOSING=destructor methods sealed.so library) == *'method constructor'*', closed now' ]]
}

@test "calls stop at an exit handler that a later client caused, in other threads too" {
  for library in lazy.so sealed.so; do
    assert_equal "$(SLED_OPTIONS='mode=itt only=work,linger' tasks $library second-client)" \
      'begin linger, begin work, end sled, closed now'
  done
}
