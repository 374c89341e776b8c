# What sledmap's test files share.
# shellcheck disable=SC2154 # bats sets status and stderr

# rows FILE [OPTION…]: the table without its heading or alignment.
rows() {
  sledmap "$@" | sed -E '1d; s/^ +//; s/ +/ /g'
}

# names FILE [OPTION…]: the functions' names, sorted, on one line.
names() {
  sledmap --format=json "$@" | jq -r 'unique_by(.id) | map(.name) | sort | join(" ")'
}

# address_of SYMBOL [FILE]: from nm.
address_of() {
  printf '0x%x\n' "0x$(nm "${2:-app}" | awk -v name="$1" '$3 == name { print $1 }')"
}

# section_offset SECTION [FILE]: where the last of that name is in the file, from objdump.
section_offset() {
  echo $((0x$(objdump -h "${2:-app}" | awk -v name="$1" '$2 == name { last = $6 } END { print last }')))
}

# poke FILE OFFSET BYTES: BYTES as printf's %b reads them.
poke() {
  printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# assert_refused STATUS MESSAGE ARGUMENT…
assert_refused() {
  run --separate-stderr sledmap "${@:3}"
  assert_equal "$status $stderr" "$1 sledmap: $2"
}
