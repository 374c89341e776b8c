#!/usr/bin/env bats
# Bash's completion, driven by typing at an interactive shell on a terminal.

load ../../support/shell/sled

# typed KEYS…: the line that each leaves, one a line. TAB completes, and ESC * inserts every match.
typed() {
  need script
  cat >startup <<STARTUP
. "$SLED_BUILD/share/bash-completion/completions/sledtrace"
keep() { echo "\$READLINE_LINE\$" >>.lines; READLINE_LINE=; }
bind -x '"\\C-t": keep'
STARTUP
  mv startup .startup
  : >.lines
  { printf '%s\024' "$@" && echo exit; } |
    LC_ALL=C TERM=dumb INPUTRC=/dev/null HISTFILE='' script -qc 'bash --rcfile .startup -i' /dev/null >/dev/null
  cat .lines
}

# assert_typed <<CASES: each line is KEYS => LINE, with \t for TAB, \e for ESC and $ at the line's end.
assert_typed() {
  local line keys=() lines=()
  while IFS= read -r line; do
    keys+=("$(printf '%b' "${line% => *}")")
    lines+=("${line#* => }")
  done
  assert_equal "$(typed "${keys[@]}")" "$(printf '%s\n' "${lines[@]}")"
}

@test "commands, options and their values" {
  assert_typed <<'CASES'
sledtrace \e* => sledtrace annotations diff export info pack record report requests slowest top tree $
sledtrace help sl\t => sledtrace help slowest $
sledtrace pack --o\t => sledtrace pack --output=$
sledtrace tree --c\t => sledtrace tree --calls $
sledtrace tree --t\e* => sledtrace tree --thread= --through= --to= $
sledtrace report --fo\tj\t => sledtrace report --format=json $
sledtrace report --sort=se\t => sledtrace report --sort=self $
sledtrace report --by=thread,f\t => sledtrace report --by=thread,function $
sledtrace export --format \e* => sledtrace export --format callgrind chrome dot folded html perfetto pprof speedscope xray $
sledtrace info --allow=u\t => sledtrace info --allow=unended $
sledtrace diff --measure=m\t => sledtrace diff --measure=mean $
sledtrace report --sort=wa\t => sledtrace report --sort=waiting $
sledtrace export --format=folded --weight=o\t => sledtrace export --format=folded --weight=off-cpu $
sledtrace report --top=\t => sledtrace report --top=$
sledmap --format=y\t--st\t => sledmap --format=yaml --stats $
sledctl --n\t1 \e* => sledctl --no-children 1 snapshot stacks start status stop $
sledctl li\t--f\tj\t\t => sledctl list --format=json $
CASES
}

@test "the keys and choices of SLED_OPTIONS, until the command" {
  touch program
  assert_typed <<'CASES'
sledtrace record mod\tf\t => sledtrace record mode=flight $
sledtrace record only=a::b -o x max\e* => sledtrace record only=a::b -o x max_size= max_snapshots= $
sledtrace record output=pro\t => sledtrace record output=program $
sledtrace record -- sledm\tpro\t => sledtrace record -- sledmap program $
sledtrace record ./pro\tmod\t => sledtrace record ./program mod$
sledctl 1 start chi\tn\tcon\t\t => sledctl 1 start children=none control=1 $
sledctl 1 stop mod\t => sledctl 1 stop mod$
CASES
}

@test "traces come before other files, and names are quoted" {
  mkdir runs
  touch app app.c app.sled 'runs/a b.sled.snap1' other
  assert_typed <<'CASES'
sledtrace report ap\t => sledtrace report app.sled $
sledtrace report ru\t\t => sledtrace report runs/a\ b.sled.snap1 $
sledtrace report runs/a\\ \t => sledtrace report runs/a\ b.sled.snap1 $
sledtrace report ot\t => sledtrace report other $
sledtrace slowest ap\t ap\t => sledtrace slowest ap app.sled $
sledtrace slowest ru\t\t => sledtrace slowest runs/a\ b.sled.snap1 $
sledtrace report --by=l\t => sledtrace report --by=lock $
sledtrace export -o app.c\t--map=ot\t => sledtrace export -o app.c --map=other $
sledmap ap\e* => sledmap app app.c app.sled $
CASES
}

@test "sledctl is offered the processes that have sleds, and no others" {
  printf '#include <unistd.h>\nint main(void) { write(1, "\\n", 1); return pause(); }' >wait.c
  build wait.c -w
  mkfifo ready
  # Only on x86-64 can sledctl see the sleds themselves.
  SLED_OPTIONS=$([ "$ARCH" = x86_64 ] || echo control=1) ./app >ready 3>&- &
  read -r <ready
  offered=$(typed $'sledctl \e*')
  kill $!
  assert_contains "$offered" " $! "
  [[ $offered != *" $$ "* ]]
}
