#!/usr/bin/env bats
# Runs the commands of docs/guides/requests.md, and checks the requests that its examples plant.

load ../../support/shell/sled

# run_block N: the page's Nth block of commands. What `requests` prints goes to ./shown.
run_block() {
  need jq
  cp "$ROOT"/docs/examples/{pool.c,coroutines.cc} .
  awk -v wanted="$1" '/^```/ { inside = $0 == "```sh" && ++seen == wanted; next } inside' "$ROOT/docs/guides/requests.md" |
    sed -e "s|^gcc|$CC|; s|^g++|$CXX|; s|=sled.so|=$PLUGIN|" -e '/^sledtrace requests/s/$/ >shown/' >guide.sh
  bash -e guide.sh >/dev/null 2>&1
}

# bats test_tags=native
@test "the pool has 40 requests, and the planted one waits in read_disk" {
  run_block 1
  assert_contains "$(<shown)" 'from a call of submit until the next'
  assert_equal "$(sledtrace requests --where=job.id=17 --format=json pool.sled | jq -c '.requests[] |
    [.key, .marks, [.pieces[] | .function, .thread], (.pieces[1].paths[0] | .path, .waiting_ns > 300e6)]')" \
    '["job.id=17","",["submit","pool","work","worker"],["work","read_disk","usleep"],true]'
  assert_equal "$(sledtrace requests --format=json pool.sled | jq -c '[.kinds[] | .name, .whole, .partial]')" \
    '["submit",40,0]'
}

# bats test_tags=native
@test "20,000 coroutines of four pieces are 20,000 requests" {
  run_block 2
  assert_contains "$(<shown)" 'coroutine handle took '
  sledtrace record -o many.sled -- ./coroutines 20000 >/dev/null 2>&1
  sledtrace requests -n 20000 --format=json many.sled >many.json
  assert_equal "$(jq -c '[.kinds[] | .kind, .whole, .partial],
    ([.requests[].pieces | [length, .[1].tid == .[3].tid, .[1].tid == .[2].tid]] | unique),
    [.requests[].pieces[2].paths[0] | select(.self_ns >= 400e6 and .path[-1] == "read_disk(int)")][0].calls' many.json)" \
    $'["coroutine",20000,0]\n[[4,true,false]]\n1'
}
