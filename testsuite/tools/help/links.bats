#!/usr/bin/env bats
# The links between the pages of the manual.
# shellcheck disable=SC2016 # the backquotes are Markdown's

load ../../support/shell/sled

# prose PAGE: its text on one line, without code, in which brackets mean something else.
prose() {
  sed '/^```/,/^```/d; /^    /d' "$1" | tr '\n' ' ' | sed 's/`[^`]*`/code/g'
}

# anchors PAGE: one for each heading, spelled as GitHub does.
anchors() {
  sed -En '/^```/,/^```/d; s/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

targets() {
  prose "$1" | grep -oE '\]\([^() ]+\)' | sed -E 's/^..(.*).$/\1/; /:\/\//d'
}

# broken_links PAGE...
broken_links() {
  local page target file
  for page; do
    while read -r target; do
      file=$(dirname "$page")/${target%%#*}
      [[ $target != \#* ]] || file=$page
      if [ ! -e "$file" ]; then
        echo "$page: no file $target"
      elif [[ $target == *#* ]] && ! grep -qxF -- "${target#*#}" <<<"$(anchors "$file")"; then
        echo "$page: no heading $target"
      fi
    done < <(targets "$page")
  done
}

@test "the check finds a missing file and a missing heading" {
  printf '%s\n' '# One, two' '[a](#one-two) [b](page.md#three) [c' 'd](gone.md)' >page.md
  assert_equal "$(broken_links page.md)" "page.md: no heading page.md#three
page.md: no file gone.md"
}

@test "every link in the manual leads to a file and a heading" {
  cd "$ROOT"
  assert_equal "$(broken_links README.md docs/*.md docs/*/*.md)" ''
}

@test "the index lists every page for users" {
  cd "$ROOT/docs"
  assert_equal "$(printf '%s\n' ./*.md ./{guides,reference}/*.md | cut -c3- |
    grep -vxF -e README.md -f <(targets README.md))" ''
}
