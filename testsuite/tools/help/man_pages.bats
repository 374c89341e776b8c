#!/usr/bin/env bats
# The man pages, as `man` shows them.

load ../../support/shell/sled

setup_file() {
  need man groff
  local page
  for page in sledctl sledmap sledtrace sled SLED_OPTIONS; do
    LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -M "$SLED_BUILD/share/man" "$page" \
      >"$BATS_FILE_TMPDIR/$page" 2>>"$BATS_FILE_TMPDIR/warnings"
  done
}

# assert_in_page PAGE <<WORDS
assert_in_page() {
  local word missing='' count=0
  while read -r word; do
    grep -qE -- "(^|[^a-z_-])$word([^a-z_-]|$)" "$BATS_FILE_TMPDIR/$1" || missing+=" $word"
    count=$((count + 1))
  done
  [ "$count" -gt 0 ] || fail "nothing to look for in $1"
  assert_equal "$missing" ''
}

long_options() {
  "$@" --help | grep -E '^ +-' | grep -oE -- '--[a-z-]+' | grep -vxE -- '--(help|version)' | sort -u
}

commands_of() {
  "$1" --help | sed -En '/^Commands:/,/^$/s/^  ([a-z]+).*/\1/p'
}

@test "groff gives no warning, and no Markdown or roff shows" {
  assert_equal "$(cat "$BATS_FILE_TMPDIR/warnings")" ''
  cd "$BATS_FILE_TMPDIR"
  assert_equal "$(grep -E '`|\]\(|\|---|^ *##|\\f[BIR]|\\\(' sledctl sledmap sledtrace sled)" ''
}

@test "every command and option of each tool is in its page" {
  commands_of sledctl | assert_in_page sledctl
  long_options sledctl | assert_in_page sledctl
  long_options sledmap | assert_in_page sledmap
  commands_of sledtrace | assert_in_page sledtrace
  for command in $(commands_of sledtrace); do
    long_options sledtrace "$command" | assert_in_page sledtrace
  done
}

@test "sled(7) has every option of the runtime and argument of the plugin, and is SLED_OPTIONS too" {
  echo 'int main(void) { return 0; }' >empty.c
  build empty.c -fplugin-arg-sled-help >plugin-help 2>&1
  sed -En 's/^ +(-fplugin-arg-sled-)?([a-z][a-z-]+)(=[^ ]+)?  .*/\2/p' plugin-help | assert_in_page sled
  build empty.c
  SLED_OPTIONS=help=1 ./app 2>&1 | sed -En 's/^sled:   ([a-z_]+=).*/\1[^ ]+/p' | assert_in_page sled
  cmp "$BATS_FILE_TMPDIR/sled" "$BATS_FILE_TMPDIR/SLED_OPTIONS"
}

@test "tables, lists, links and code keep their text" {
  cat >page.md <<'PAGE'
# Title

.A [tool](tool.md), a [guide
page](guide.md#part) and `a\b`.

| Option | Meaning |
|---|---|
| `-x=a\|b,…` | *one* of them |

- an item that
  goes on

    'quoted' ~ --flag

    .more
PAGE
  LC_ALL=C awk -f "$ROOT/docs/man/markdown.awk" -v name=page -v section=7 -v summary=page \
    -v pages='tool.md=tool(1)' page.md >page.7
  assert_equal "$(LC_ALL=C.UTF-8 MANWIDTH=80 man -l page.7 | sed -n '/^TITLE/,/^SEE/s/^ \+//p' | tr -s ' ')" \
    ".A tool(1), a guide page (see guide.md) and a\\b.
-x=a|b,...
one of them
• an item that goes on
'quoted' ~ --flag
.more"
}
