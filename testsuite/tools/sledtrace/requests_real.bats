# `sledtrace requests` on a real program.

load ../../support/shell/sled

# bats test_tags=native
@test "a span has its coroutine's pieces, though it ends after a task was freed or in a helper" {
  need jq
  build tools/sledtrace/span_in_coroutine.cc -std=c++20 -lsled
  sledtrace record -o trace.sled -- ./app >/dev/null 2>&1
  assert_equal "$(sledtrace requests --paths=9 --format=json 'direct,helped' trace.sled |
    jq -c '[.requests[] | [.name, any(.pieces[].paths[]; .path[-1] == "work()")]] | sort')" \
    '[["direct",true],["helped",true]]'
}
