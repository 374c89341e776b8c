#!/usr/bin/env bats
# Why sledtrace slowest says that a call was slow, in programs that have one reason each.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled

setup_file() {
  compile "$BATS_FILE_TMPDIR/held" tools/sledtrace/held.cc -fplugin="$PLUGIN" -rdynamic -pthread -Wl,--build-id
}

# The heaviest wait of the slowest call, and of each thread that it leads to.
CHAIN='def chain: (.path[-2:] | join(" > ")), (.locks[0] // empty |
  "\(.kind) \(.name) \(.state) by \(.thread)", (.meanwhile.paths | max_by(.waiting_ns) | chain));
  .[0].paths[0] | chain'

# assert_chain SCENARIO <<LINES
assert_chain() {
  need jq
  cp "$BATS_FILE_TMPDIR/held" app
  with_options 'slow=request@100ms waits=1 output=trace.sled' ./app "$1" </dev/null
  run -0 --separate-stderr sledtrace slowest --format=json trace.sled.snap1 </dev/null
  assert_equal "$(jq -r "$CHAIN" <<<"$output")" "$(cat)"
}

# bats test_tags=native
@test "a chain of two mutexes leads to the thread that sleeps, and each lock has its name" {
  assert_chain chain <<'CHAIN'
take_stock > pthread_mutex_lock
mutex shop::stock+0x8 held by clerk
restock > pthread_mutex_lock
mutex journal held by auditor
doze > usleep
CHAIN
  run -0 --separate-stderr sledtrace report --by=lock --format=json trace.sled.snap1
  assert_equal "$(jq -c 'map([.lock, .holder, .caller]) | sort' <<<"$output")" \
    '[["journal","auditor","restock"],["shop::stock+0x8","clerk","take_stock"]]'
}

# bats test_tags=native
@test "a std::condition_variable leads to the thread that notified it" {
  assert_chain condition <<'CHAIN'
make_room > pthread_cond_wait
condition has_room woken by compactor
doze > usleep
CHAIN
}

# bats test_tags=native
@test "a semaphore leads to the thread that posted, and a rwlock to its reader" {
  assert_chain semaphore <<'CHAIN'
take_token > sem_wait
semaphore tokens woken by filler
doze > usleep
CHAIN
  rm trace.sled*
  assert_chain reader <<'CHAIN'
reindex > pthread_rwlock_wrlock
rwlock index_lock held by scanner
doze > usleep
CHAIN
}

# bats test_tags=native
@test "a lock is named only from the build that was traced, or its debug file" {
  cp "$BATS_FILE_TMPDIR/held" app
  objcopy --only-keep-debug app symbols
  strip app
  trace waits=1 -- chain
  run -0 --separate-stderr sledtrace slowest request trace.sled
  assert_contains "$output" "lock shop::stock+0x8, held by"
  [[ $output =~ lock\ 0x[0-9a-f]+,\ held\ by\ thread\ [0-9]+\ \(auditor\) ]]

  cp /bin/true app
  run -0 --separate-stderr sledtrace slowest request trace.sled
  [[ $output != *shop::stock* ]]
  assert_contains "$stderr" "app: no names of locks: it is another build"
  run -0 --separate-stderr sledtrace slowest --binary=symbols request trace.sled
  assert_contains "$output" "lock journal, held by"
}

# bats test_tags=native
@test "the guide's example names the lock, its holder and the pipe" {
  build "$ROOT/docs/examples/cache.c" -Wl,--build-id
  trace waits=1
  run -0 --separate-stderr sledtrace slowest --top=1 --paths=1 handle trace.sled
  assert_contains "$output" "handle > lookup > pthread_mutex_lock"
  [[ $output =~ lock\ cache_lock,\ held\ by\ thread\ [0-9]+\ \(janitor\) ]]
  assert_contains "$output" "in janitor > evict > flush_table > write"
  assert_contains "$output" "on pipe:"
}

@test "time in an idle call neither ranks a call nor is blamed" {
  need jq
  cat >turns.c <<'C'
#include <unistd.h>
#define STEP __attribute__((noipa)) int
STEP await_events(int ms) { return usleep(ms * 1000) + 1; }
STEP work(int ms) { return usleep(ms * 1000) + 1; }
STEP turn(int idle, int busy) { return await_events(idle) + work(busy); }
int main(void) { return turn(400, 0) + turn(10, 200) + turn(0, 0) != 6; }
C
  build turns.c
  with_options 'slow=turn@10s idle=await_events output=trace.sled' ./app
  run -0 --separate-stderr sledtrace slowest --format=json turn trace.sled
  assert_equal "$(jq -c '[.[0].paths[0].path, .[0].idle_ns >= 1e7, any(.[].paths[].path[]; . == "await_events")]' <<<"$output")" \
    '[["turn","work"],true,false]'
}
