#!/usr/bin/env bats
# Runs the commands of docs/tutorial.md, and compares what they print with the page.

load ../../support/shell/sled

# blocks LANGUAGE: the text of the page's fenced blocks.
blocks() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$ROOT/docs/tutorial.md"
}

# Times, ids and counts vary from run to run. So does what is sampled rather than traced.
shape() {
  sed -E '/ more; see --paths$|^\* not traced|^$|^the recorder stalled/d; s/ > usleep.*|  \[.*|\*//g
    s/[0-9.]+ [num]?s\b/TIME/g; s/[0-9]+/N/g; s/ +/ /g; s/^ //'
}

# A loaded machine can hold up an innocent request first, so wait for one of the planted stalls.
wait_for_planted_stall() {
  until sledtrace slowest --top=1 --format=json handle_request server.sled.snap* 2>/dev/null |
    jq -se '.[0][0].paths[0].path | index("reload_weights")' >/dev/null; do
    sleep 0.1
  done
}

# Yama lets only root attach to a process that is not its own child.
can_attach() {
  [ "$ARCH" = x86_64 ] && { ((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope; }
}

@test "the tutorial's commands catch the planted stall and name its function" {
  need jq
  cp "$ROOT"/docs/examples/{server,client}.c .
  {
    echo "trap 'kill \$(jobs -p) 2>/dev/null || true' EXIT"
    declare -f wait_for_planted_stall
    blocks sh | sed -e "s|^gcc|$CC|; s|=sled.so|=$PLUGIN|" \
      -e '/^until .*snap1/a wait_for_planted_stall' -e '/^sledtrace slowest/s/$/ >named/'
  } >tutorial.sh
  can_attach || sed -i 's|^./server|SLED_OPTIONS=control=1 &|' tutorial.sh
  timeout 120 bash -e tutorial.sh 3>&-

  assert_equal "$(shape <named)" "$(blocks text | shape)"
  assert_contains "$(tr -d '*' <named)" "  handle_request > score_text > reload_weights"
  [[ $(head -1 named) =~ argument\ ([0-9]+)$ ]]
  assert_equal "$((BASH_REMATCH[1] % 20000))" 0
}
