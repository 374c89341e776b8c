# For tests that look into a process with sledctl stacks or list.
# shellcheck disable=SC2034 # the tests use these variables

load ../../support/shell/sled

# For setup_file. The programs get a libc whose debug file cannot be found, as on most machines.
make_bare_libc() {
  mkdir bare
  objcopy -R .note.gnu.build-id -R .gnu_debuglink "$("$CC" -print-file-name=libc.so.6)" bare/libc.so.6 2>/dev/null
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  need jq
  APP=$BATS_FILE_TMPDIR/app
  STARTED=()
}

teardown() {
  excuse_stolen_time
  end_all
  [ -z "${OPEN_FOLDER:-}" ] || rm -r "$OPEN_FOLDER"
}

end_all() {
  ((${#STARTED[@]})) || return 0
  kill -KILL "${STARTED[@]}" 2>/dev/null || true
  wait "${STARTED[@]}" 2>/dev/null || true
  STARTED=()
}

# launch COMMAND…: runs it as PID, until its first line. It reads descriptor 7 and writes 8.
launch() {
  rm -f orders answers
  mkfifo orders answers
  LD_LIBRARY_PATH=$BATS_FILE_TMPDIR/bare:$LD_LIBRARY_PATH "$@" <orders >answers 3>&- 7>&- 8>&- &
  PID=$!
  STARTED+=("$PID")
  exec 7>orders 8<answers
  read -r -t 30 <&8
}

# How often each thread has slept; it is the same only while none runs.
sleeps() {
  grep -h '^State\|^voluntary' "/proc/$PID"/task/*/status
}

# Waits until no thread runs any more.
settle() {
  local before now try
  for ((try = 0; try < 1000; try++)); do
    now=$(sleeps)
    [[ $now != "${before:-}" || $now == *running* || $now == *disk* ]] || return 0
    before=$now
    sleep 0.01
  done
  fail "it does not come to rest: $now"
}

# hang MANNER [COMMAND…]
hang() {
  [ $# -gt 1 ] || set -- "$1" "$APP"
  launch "${@:2}" "$1"
  settle
}

look() {
  sledctl "$PID" stacks --format=json >seen.json
}

# seen FILTER: of the latest look. In it, thread(NAME) picks one, and name gives a tid's name.
seen() {
  jq -r '. as $all | def thread($name): first($all.threads[] | select(.name == $name));
    def name: . as $tid | first(($all.threads[] | select(.tid == $tid) | .name), "-"); '"$1" seen.json
}

# wait_of NAME: KIND FUNCTION VARIABLE HELD-BY HOLDER
wait_of() {
  seen "thread(\"$1\").wait | [.kind, .function, .variable, .held_by, (.holder | name)] | map(. // \"-\") | join(\" \")"
}

deadlocks() {
  seen '[.deadlocks[] | map(name) | sort | join("+")] | join(" ")'
}

# path_of NAME: its functions in the executable, from the outermost after _start.
path_of() {
  seen "[thread(\"$1\").frames[] | select(.module // \"\" | test(\"/app\")) | .function // \"?\"]
    | reverse | join(\";\") | sub(\"^(_start|[?]);\"; \"\")"
}
