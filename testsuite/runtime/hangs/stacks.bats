# sledctl stacks, on processes whose waits are known by construction. gdb is the judge of the frames.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031,SC2034,SC2154 # each test has its own variables; run sets stderr

load hangs

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/hangs/hung.c -g -pthread
  make_bare_libc
}

assert_cycle() {
  look
  assert_equal "$(deadlocks)" auditor+payer
  assert_equal "$(wait_of payer)" "mutex pthread_mutex_lock ${2:-journal} thread auditor"
  assert_equal "$(wait_of auditor)" "mutex pthread_mutex_lock ${1:-accounts} thread payer"
  assert_equal "$(seen '.threads[].incomplete // empty')" ''
}

# Every machine frame's address, and each line in the test's own source.
assert_as_gdb_says() {
  cat >judge.py <<'PYTHON'
import gdb
with open("judged", "w") as out:
    for thread in sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.ptid[1]):
        thread.switch()
        frame = gdb.newest_frame()
        while frame:
            place = frame.find_sal()
            if frame.type() not in (gdb.INLINE_FRAME, gdb.TAILCALL_FRAME):
                print(thread.ptid[1], hex(frame.pc()), file=out)
            if place.symtab and "/hangs/" in place.symtab.fullname() and frame.type() != gdb.TAILCALL_FRAME:
                print(thread.ptid[1], place.line, frame.type() == gdb.INLINE_FRAME, file=out)
            frame = frame.older()
PYTHON
  gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory /nowhere' \
    -ex 'set backtrace past-main' -p "$PID" -x judge.py >/dev/null
  # shellcheck disable=SC2016 # jq's variable
  assert_equal "$(seen '.threads | sort_by(.tid)[] | .tid as $tid | .frames[] |
    (select(.inlined | not) | "\($tid) \(.address)"),
    (select(.file // "" | test("/hangs/")) | "\($tid) \(.line) \(if .inlined then "True" else "False" end)")')" \
    "$(<judged)"
}

@test "a deadlock is named, no thread is woken, and the frames are gdb's" {
  need gdb
  hang cycle env -u LD_LIBRARY_PATH "$APP"
  before=$(sleeps && cat "/proc/$PID/maps")
  assert_cycle
  assert_equal "$(sleeps && cat "/proc/$PID/maps")" "$before"
  assert_equal "$(path_of payer)" 'pay;transfer;take'
  assert_equal "$(wait_of waiter)" 'join pthread_join - thread payer'
  assert_equal "$(wait_of idler)" 'condition pthread_cond_wait - - -'
  assert_as_gdb_says
}

@test "the text has the deadlock first, and equal stacks once" {
  hang cycle
  run -0 --separate-stderr sledctl "$PID" stacks
  assert_equal "$stderr" ''
  assert_equal "$(grep -v '^  #' <<<"$output" | sed -E 's/0x[0-9a-f]+/A/; s/[0-9]+ "/"/g')" \
    'process "waiter": 6 threads

deadlock:
  thread "payer": waiting for mutex A (journal), held by thread "auditor", in pthread_mutex_lock (futex)
  thread "auditor": waiting for mutex A (accounts), held by thread "payer", in pthread_mutex_lock (futex)

thread "waiter": waiting for the end of thread "payer", in pthread_join (futex)

thread "payer": waiting for mutex A (journal), held by thread "auditor", in pthread_mutex_lock (futex)

thread "auditor": waiting for mutex A (accounts), held by thread "payer", in pthread_mutex_lock (futex)

3 threads "idler", "idler", "idler": waiting for a condition variable, in pthread_cond_wait (futex)'
  assert_equal "$(grep -c ' idle  at .*/hung.c:' <<<"$output") $(grep -c ' take \[inlined\]  at ' <<<"$output")" '1 2'
}

@test "every kind of mutex is read, though libc is stripped" {
  for manner in recursive-cycle robust-cycle inherit-cycle cycle-without-main; do
    echo "$manner"
    hang "$manner"
    assert_cycle
  done
  for manner in self robust-self inherit-self; do
    echo "$manner"
    hang "$manner"
    look
    assert_equal "$(deadlocks): $(wait_of waiter)" 'waiter: mutex pthread_mutex_lock accounts thread waiter'
  done
}

@test "other locks' holders are named, and only a cycle is a deadlock" {
  while IFS=: read -r manner deadlock wait; do
    hang "$manner"
    look
    assert_equal "$manner:$(deadlocks):$(wait_of waiter)" "$manner:$deadlock:$wait"
  done <<'CASES'
written::rwlock pthread_rwlock_rdlock table thread holder
written-twice::rwlock pthread_rwlock_wrlock table thread holder
read::rwlock pthread_rwlock_wrlock table readers -
stream::libc_lock flockfile - thread holder
signalled::mutex pthread_cond_wait accounts thread holder
ended::mutex pthread_mutex_lock accounts ended -
shared::mutex pthread_mutex_lock - elsewhere -
joined:holder+waiter:mutex pthread_mutex_lock accounts thread holder
CASES
}

@test "a cycle with a time limit is no deadlock, and nor is contention" {
  hang timed
  look
  assert_equal "$(seen '.deadlocks, (thread("payer").wait | .timed, (.holder | name))')" $'[]\ntrue\nauditor'
  for manner in contended inherit-contended; do
    launch "$APP" "$manner"
    for _ in {1..15}; do sledctl "$PID" stacks --format=json; done >seen.json
    assert_equal "$(seen '.deadlocks[], (.threads[] | select(.wait.held_by == "ended"))')" ''
    end_all
  done
}

assert_many_waits() {
  look
  assert_equal "$(seen '.threads[].wait | "\(.kind) \(.function) \(.fd | select(. == null or . >= 40) // "-")"')" \
    'signal pause -
fd read 40
fd write 41
fd epoll_wait -
sleep sleep -
semaphore sem_wait -'
}

@test "system calls are named, and a thread's name stays text" {
  hang many
  assert_many_waits
  assert_equal "$(seen '.threads[-1].name')" $'a\e[2J\n"b'
  run -0 sledctl "$PID" stacks
  assert_contains "$output" 'a\x1b[2J\x0a"b'
  [[ $output != *$'\e'* ]]
}

@test "with frame pointers, threads are stopped unless their calls would end early" {
  need gdb
  build runtime/hangs/hung.c -g -O0 -pthread
  hang many ./app
  assert_many_waits
  assert_equal "$(seen '.threads[] | select(.incomplete) | .name')" ''
  assert_equal "$(path_of writer) $(path_of poller)" 'fill_pipe await_events'
  assert_equal "$(seen '.threads[] | select(.guessed) | .name')" writer
  assert_contains "$(sledctl "$PID" stacks)" 'the callers were found by searching the stack'
  # Each thread ends the process if its call returns.
  settle
  assert_many_waits
  assert_as_gdb_says
  hang cycle ./app
  assert_cycle
  settle
  assert_as_gdb_says
}

@test "a running thread is found, and a stack that is not whole says why" {
  launch "$APP" spinning
  for _ in {1..100}; do
    look
    [ "$(path_of waiter)" != 'main;spin' ] || break
  done
  assert_equal "$(path_of waiter) $(seen '.threads[0] | "\(.state) \(.wait) \(.incomplete)"')" 'main;spin running null null'
  end_all
  hang deep
  look
  assert_equal "$(seen '.threads[0].incomplete')" 'only 4096 frames are read'
  hang uncharted
  look
  assert_contains "$(path_of waiter): $(seen '.threads[0].incomplete')" 'uncharted: this code has no unwinding tables'
}

@test "a stopped process is read, and stays stopped" {
  build runtime/hangs/hung.c -fno-omit-frame-pointer -pthread
  hang cycle ./app
  kill -STOP "$PID"
  until [ "$(sleeps | grep -c stopped)" = 6 ]; do sleep 0.01; done
  assert_cycle
  assert_equal "$(seen '[.threads[].state] | unique[]')" stopped
  settle
  assert_equal "$(sleeps | grep -c 'T (stopped)')" 6
}

@test "static programs and those without sleds are read" {
  compile app runtime/hangs/hung.c -static -pthread
  for manner in cycle inherit-cycle; do
    hang "$manner" ./app
    assert_cycle
  done
  end_all
  strip app
  hang cycle ./app
  assert_cycle - -
}

@test "a stripped binary is named by its map, even once deleted, or by its debug file" {
  strip -o app "$APP"
  hang cycle ./app
  look
  assert_equal "$(path_of payer) $(path_of waiter)" 'pay;transfer main'
  rm app
  look
  assert_equal "$(path_of payer) $(deadlocks)" 'pay;transfer auditor+payer'
  objcopy --only-keep-debug "$APP" lines.debug
  objcopy --strip-all --add-gnu-debuglink=lines.debug "$APP" app
  hang cycle ./app
  look
  assert_equal "$(path_of payer)" 'pay;transfer;take'
}

@test "inlined frames are found with split and link-time debug information" {
  for flag in -gsplit-dwarf -flto; do
    build runtime/hangs/hung.c -g "$flag" -pthread
    hang cycle ./app
    look
    assert_equal "$(path_of payer)" 'pay;transfer;take'
    end_all
  done
}

@test "C++'s mutexes are read, and its names demangled" {
  need gdb
  build runtime/hangs/locks.cc -g -pthread
  hang cycle ./app
  assert_cycle bank::accounts bank::journal
  assert_contains "$(path_of auditor)" 'void bank::transfer<std::recursive_mutex, std::mutex>(char const*, std::recursive_mutex&, std::mutex&);'
  assert_contains "$(path_of auditor)" ';std::mutex::lock();'
  assert_as_gdb_says
}

@test "a process with its own ids and files is read from outside" {
  unshare --user --map-root-user true || lacking 'user namespaces'
  mkdir root
  # shellcheck disable=SC2046 # a list of paths
  cp --parents $(ldd "$APP" | grep -o '/[^ ]*') root
  objcopy --only-keep-debug "$APP" root/app.debug
  strip -g -o root/app "$APP"
  launch unshare --user --map-root-user --mount --pid --fork --kill-child --root="$PWD/root" /app cycle
  read -r PID <"/proc/$PID/task/$PID/children" || true
  settle
  assert_cycle
  assert_equal "$(path_of payer)" 'pay;transfer;take'
}

@test "root reads no debug file that the process's user could not, and other users are refused" {
  [ "$(id -u)" = 0 ] || return 0
  need setpriv
  OPEN_FOLDER=$(mktemp -d)
  chmod 755 "$OPEN_FOLDER"
  install "$SLED_BUILD/bin/sledctl" "$OPEN_FOLDER"
  objcopy --only-keep-debug "$APP" "$OPEN_FOLDER/app.debug"
  strip -g -o "$OPEN_FOLDER/app" "$APP"
  chmod 755 "$OPEN_FOLDER"/*
  hang cycle setpriv --reuid 4321 --regid 4321 --clear-groups "$OPEN_FOLDER/app"
  look
  assert_equal "$(path_of payer)" 'pay;transfer;take'
  chmod 640 "$OPEN_FOLDER/app.debug"
  assert_cycle
  assert_equal "$(path_of payer)" 'pay;transfer'
  run -1 setpriv --reuid 4322 "$OPEN_FOLDER/sledctl" "$PID" stacks
  assert_contains "$output" "it is another user's"
}

@test "mistakes are explained" {
  hang cycle
  look
  run -1 sledctl "$(seen 'thread("payer").tid')" stacks
  assert_contains "$output" "that is a thread; give its process, $PID"
  run -2 sledctl "$PID" stacks --format=jsn
  assert_contains "$output" "did you mean 'json'"
  run -2 sledctl "$PID" status --format=json
  run -2 sledctl "$PID" stacks now
  run -2 sledctl "$PID" list
  run -2 sledctl list "$PID"
  end_all
  run -1 sledctl "$PID" stacks
  assert_equal "$output" "sledctl: $PID: no such process"
}
