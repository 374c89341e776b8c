# What the tests of waits=1's wrappers share.

# outcomes REGEX: for each call of those functions, its name and what the trace says of it, with
# this folder left out of paths.
outcomes() {
  sledtrace tree --calls trace.sled |
    sed -nE "s/  \([^\"]*\)$//; s|\"$(pwd -P)/|\"./|; s/^ +[0-9.]+ +[0-9.]+ [a-z]+ +(($1)( .*)?)$/\1/p" |
    tr -s ' '
}

# assert_outcomes REGEX <<LINES
assert_outcomes() {
  assert_equal "$(outcomes "$1")" "$(cat)"
}

# runs_as_untraced SCENARIO: traces it with waits=1, and it prints the same as without.
runs_as_untraced() {
  local plain traced
  plain=$(./app "$1")
  traced=$(trace waits=1 -- "$1")
  assert_equal "$traced" "$plain"
  assert_contains "$traced" "done"
  sledtrace info --check trace.sled >/dev/null
}

# calls_named REGEX: `NAME CALLS` for the functions that match, sorted.
calls_named() {
  call_paths trace.sled | sed 's/.*;//' | grep -E "^($1) " |
    awk '{ calls[$1] += $2 } END { for (name in calls) print name, calls[name] }' | LC_ALL=C sort
}
