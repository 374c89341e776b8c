# libcalls= in a process that was started with no options.
# bats file_tags=x86_64

load imports
load ../../support/shell/served

CALLS=$'getppid 3\nlib_add 1\nlib_nested 1'

setup_file() {
  build_library
  build_user server.c -Wl,-z,relro,-z,now
  compile one.so runtime/imports/late.c -shared -fPIC
}

table_of_imports() {
  local base place size
  base=$(awk -F- '/\/app$/ { print $1; exit }' "/proc/$PID/maps")
  read -r size place < <(objdump -h "$APP" | awk '$2 == ".got" { print $3, $4 }')
  dd if="/proc/$PID/mem" iflag=skip_bytes,count_bytes skip=$((16#$base + 16#$place)) count=$((16#$size)) status=none | od -tx8
}

@test "sledctl start wraps, even in a library that is opened later, and stop puts the table back" {
  cp "$BATS_FILE_TMPDIR/one.so" .
  serve ''
  before=$(table_of_imports)
  sledctl "$PID" start output=t.sled 'libcalls=lib_*,getppid'
  [ "$(table_of_imports)" != "$before" ]
  work
  sledctl "$PID" stop
  assert_equal "$(table_of_imports)" "$before"
  work
  assert_equal "$(reported_calls 'lib_.*|getppid' t.sled)" "$CALLS"
  finish
}

@test "a program of release 0.1.0 has its library calls recorded" {
  objcopy --redefine-sym main=sample_main "$TESTSUITE/compat/0.1.0-x86_64/sample.o" sample.o
  nm -uj sample.o | sed -nE '/module_notify|listening/d; s/^sled_.*/long &(void) { return 0; }/p' >absent.c
  compile app runtime/attach/released.c sample.o absent.c -pthread -xc - <<<'int sled_listening;'
  serve '' "$HERE/app"
  sledctl "$PID" start output=t.sled libcalls=pthread_join
  work
  sledctl "$PID" stop
  assert_equal "$(reported_calls 'pthread_.*' t.sled)" 'pthread_join 1'
  finish
}

@test "sledtrace record -p wraps too" {
  cp "$BATS_FILE_TMPDIR/one.so" .
  serve ''
  before=$(table_of_imports)
  sledtrace record -p "$PID" -o t.sled 'libcalls=lib_*,getppid' 2>said 3>&- &
  CLIENT=$!
  until grep -qs "tracing $PID" said; do kill -0 "$CLIENT" && sleep 0.05; done
  work
  kill -TERM "$CLIENT"
  wait "$CLIENT"
  CLIENT=
  assert_equal "$(table_of_imports)" "$before"
  assert_equal "$(reported_calls 'lib_.*|getppid' t.sled)" "$CALLS"
  finish
}
