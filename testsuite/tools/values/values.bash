# What the tests of the resolver share.
# shellcheck disable=SC2154 # bats sets status and stderr

# calls ITEMS: the calls that ./app makes with values=ITEMS, of those that have any. Equal
# neighbours are one, as when a constructor's variant calls another.
calls() {
  trace "values='$1'" >/dev/null
  sledtrace tree --calls --format=json trace.sled | jq -r '.[] | select(.values != []) |
    (.function | sub("[(. ].*"; "")) + (.values | map(" \(.name)=\(.shown)") | add)' | uniq
}

# assert_values ITEMS <<CALLS: a line is a function's name and each NAME=VALUE. Addresses are 0x.
assert_values() {
  need jq
  assert_equal "$(calls "$1" </dev/null | sed -E 's/=0x[0-9a-f]{6,}/=0x/g')" "$(cat)"
}

# assert_refused ITEM MESSAGE: sledmap gives the resolver's words, as the runtime does.
assert_refused() {
  run --separate-stderr sledmap --values="$1" app
  assert_contains "$stderr" "$2"
  [ "$status" != 0 ]
}
