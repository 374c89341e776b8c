# For tests that steer runtime/control/controlled.c, which setup_file builds as ./app.
# shellcheck disable=SC2034,SC2154 # the tests use these variables; run sets stderr

load "${BASH_SOURCE[0]%/*}/sled"

# The one that controlled.c can become.
USER_ID=4321

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  APP=$BATS_FILE_TMPDIR/app
  HERE=$(pwd -P)
  mkdir home
  mkfifo orders answers
}

teardown() {
  excuse_stolen_time
  [ -z "${CLIENT:-}" ] || kill "$CLIENT"
  [ -z "${JOB:-}" ] || kill -KILL "$JOB" 2>/dev/null || true
  [ -z "${OPEN_FOLDER:-}" ] || rm -r "$OPEN_FOLDER"
}

# serve OPTIONS [COMMAND…]: runs the server in ./home, as JOB; PID is its id as it knows it.
serve() {
  [ $# -gt 1 ] || set -- "$1" "$APP"
  (cd home && SLED_OPTIONS=$1 exec "${@:2}") <orders >answers 2>errors 3>&- &
  JOB=$!
  exec 7>orders 8<answers
  PID=$(tell p)
}

tell() {
  local answer
  echo "$1" >&7
  read -r -t 30 answer <&8 && echo "$answer"
}

work() {
  assert_equal "$(tell w)" 0
}

# The server ends well, having said nothing of tracing.
finish() {
  exec 7>&-
  assert_equal "$(timeout 30 cat <&8 | sort -u)" goodbye
  wait "$JOB"
  JOB=
  assert_equal "$(cat errors)" ''
}

assert_idle() {
  assert_equal "$("$@" --no-children "$PID" status)" "process    $PID
mode       off
functions  0 of 2 patched"
}

# assert_fails STATUS MESSAGE COMMAND…
assert_fails() {
  run --separate-stderr "${@:3}"
  assert_equal "$status $output$stderr" "$1 sledctl: $2"
}

code_of() {
  local range
  # qemu maps code as data, and this is the program's first segment. Patching may split it later.
  [ -e "range.$1" ] ||
    awk -v mode="${SLED_TARGET:+r--p}" '/\/app$/ && ($2 == "r-xp" || $2 == mode) { print $1; exit }' \
      "/proc/$1/maps" >"range.$1"
  range=$(<"range.$1")
  dd if="/proc/$1/mem" iflag=skip_bytes,count_bytes skip=$((16#${range%-*})) \
    count=$((16#${range#*-} - 16#${range%-*})) status=none | cksum
}
