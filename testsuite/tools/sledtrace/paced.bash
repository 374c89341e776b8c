# For the tests that visit paced.c.
# shellcheck disable=SC2034 # the tests use these variables

USER_ID=4321

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build tools/sledtrace/paced.c -pthread
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  APP=$BATS_FILE_TMPDIR/app
  STARTED=()
  # Another user must be able to reach it.
  TMPDIR=$(mktemp -d /tmp/sled-test.XXXXXX)
  chmod 1777 "$TMPDIR"
  export TMPDIR
  mkfifo ids
}

teardown() {
  excuse_stolen_time
  kill -KILL "${STARTED[@]}" 2>/dev/null || true
  wait "${STARTED[@]}" 2>/dev/null || true
  rm -r "$TMPDIR"
}

# serve [COMMAND…]: runs the server as PID.
serve() {
  "${@:-$APP}" >ids 2>server.errors 3>&- &
  PID=$!
  STARTED+=("$PID")
  exec 8<ids
  next_id
}

# Reads the id that a server or worker has printed into ID; WORKER is the latest that is not PID.
next_id() {
  read -r -t 10 -u 8 ID
  [ "$ID" = "$PID" ] || [ -n "${CONTAINED:-}" ] || WORKER=$ID STARTED+=("$ID")
}

# eventually COMMAND…
eventually() {
  local deadline=$((SECONDS + 15))
  while ((SECONDS < deadline)); do
    ! "$@" || return 0
    sleep 0.05
  done
  fail "never came true: $*"
}

is_off() {
  [[ $(sledctl --no-children "$1" status) == *"mode       off"*"functions  0 of"* ]]
}

# assert_restored PID…: nothing is patched, and no thread of Sled's is left.
assert_restored() {
  local pid
  for pid; do
    is_off "$pid" || fail "still traced: $(sledctl "$pid" status)"
    eventually lacks_sled_threads "$pid"
  done
  assert_equal "$(cat server.errors)" ""
}

lacks_sled_threads() {
  ! grep -qs '^sled-' /proc/"$1"/task/*/comm
}

no_temporary_files() {
  [ -z "$(ls -A "$TMPDIR")" ]
}

need_root() {
  [ "$(id -u)" = 0 ] || skip "needs root"
}
