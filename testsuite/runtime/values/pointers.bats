#!/usr/bin/env bats
# No pointer, and no seccomp filter, lets the reading of values harm the program.

load capture

NAMED='values=text,sized@bytes:str[length],walk@node.next.name,walk@node.next.number,walk@node.tag'

setup_file() {
  need jq
  build_scenarios runtime/values/pointers.c -g -D_GNU_SOURCE -ldl -w
}

check_bad() {
  local longest
  longest=$(printf 'x%.0s' {1..256})
  assert_equal "$(values_of text | uniq)" "$(LC_ALL=C sort <<CALLS
what="null" bytes=<null>
what="wild" bytes=<unreadable>
what="unmapped" bytes=<unreadable>
what="guarded" bytes=<unreadable>
what="truncated" bytes=<unreadable>
what="unterminated" bytes=<unreadable>
what="at the end" bytes="xxx"
what="crossing" bytes="xxxx"
what="longest" bytes="$longest"
what="too long" bytes="$longest"…
CALLS
  )"
  assert_equal "$(values_of sized | uniq -c | xargs -d'\n' | tr -s ' ')" ' 12 bytes="" 12 bytes="xxx" 24 bytes=<unreadable>'
  assert_equal "$(values_of walk | uniq | grep -v '<null> node.tag=""')" 'node.next.name="last" node.next.number=7 node.tag="a"
node.next.name=<null> node.next.number=<null> node.tag="abcd"
node.next.name=<unreadable> node.next.number=<unreadable> node.tag=""'
}

@test "a bad pointer shows as unreadable, and text that ends just before a bad page is whole" {
  record bad "$NAMED"
  check_bad
  record bad "$NAMED" depth=5
  check_bad
}

@test "routes that need more copies than a hit keeps are read whole" {
  record far_apart values=lists@a.next.next.number,lists@b.next.next.number,lists@c.next.next.number,lists@a.number
  assert_equal "$(values_of lists | uniq -c | xargs)" \
    '20 a.next.next.number=6 b.next.next.number=7 c.next.next.number=8 a.number=0'
}

# bats test_tags=native
@test "one system call reads a whole level of pointers" {
  need strace
  SLED_OPTIONS='output=trace.sled quiet=1 values=lists@a.next.number,lists@b.next.number,lists@c.next.number' \
    strace -o calls -e process_vm_readv,prctl ./app far_apart
  ! grep -q 'PR_GET_SECCOMP.*= 2' calls || skip 'under a seccomp filter, a file is read instead'
  assert_equal "$(values_of lists | uniq -c | xargs)" '20 a.next.number=3 b.next.number=4 c.next.number=5'
  assert_equal "$(grep -c ^process_vm_readv calls)" 40
}

@test "another thread can take a page away at any moment" {
  record racing values=text@bytes
  assert_equal "$(values_of text | grep -cxE 'bytes=("xx"|<unreadable>)')" 3000
  record racing values=text
  assert_equal "$(values_of text | grep -cxE 'what="[a-z ]+" bytes=("xx"|<unreadable>)')" 3000
}

@test "the main thread's own storage is readable" {
  record own_storage values=text
  assert_values text <<<$'what="own" bytes="mine"\nwhat="errno" bytes="e"'
}

# bats test_tags=x86_64
@test "2K of alternate signal stack is enough" {
  record small_stack "$NAMED"
  assert_equal "$(values_of text | uniq -c | xargs)" '20 what=small bytes=stack'
}

# bats test_tags=native
@test "the budget is charged for the reading" {
  trace values=text budget=2% -- many 2>said
  assert_contains "$(<said)" 'tracing adds over 50% to the processor time, mostly by what cannot be dropped'
  assert_contains "$(<said)" 'values='
}

# bats test_tags=native
@test "values are read after the first thread has ended" {
  record first_thread_ends values=text@bytes
  assert_values text <<<'bytes="readable"'
}

# bats test_tags=native
@test "a pointer below the stack does not grow it" {
  [ "$(printf '6.4\n%s\n' "$(uname -r)" | sort -V | head -1)" = 6.4 ] || skip 'before Linux 6.4 it does'
  record below_stack values=text@bytes
  assert_values text <<<'bytes=<unreadable>'
}

# bats test_tags=native
@test "a filter that is set midway, and kills for process_vm_readv, changes nothing" {
  record killing_filter "$NAMED"
  check_bad
}

# bats test_tags=native
@test "under a filter, the program may take Sled's descriptor, and a child does not inherit it" {
  record descriptors "$NAMED"
  assert_values text <<<$'what="first" bytes="parent"\nwhat="replaced" bytes="parent"'
  assert_values text trace.sled.[0-9]* <<<'what="forked" bytes="child"'
}

# bats test_tags=native
@test "if no safe way is left, the trace says so" {
  trace values=text@bytes -- no_way 2>said
  assert_values text <<<$'bytes="readable"\nbytes=<unreadable>'
  assert_contains "$(<said)" 'values behind pointers show as unreadable'
  assert_contains "$(sledtrace info trace.sled 2>&1)" 'values behind pointers show as unreadable'
}

# bats test_tags=native
@test "Valgrind finds nothing wrong with reading what is unset or freed" {
  need valgrind
  with_options "output=trace.sled $NAMED" valgrind -q --error-exitcode=9 ./app unset
  assert_equal "$(values_of text | grep -c '^what="unset"')" 40
}

# bats test_tags=native
@test "nor does AddressSanitizer" {
  build runtime/values/pointers.c -g -D_GNU_SOURCE -ldl -w -rdynamic -pthread -fsanitize=address
  ASAN_OPTIONS=detect_leaks=0 record unset "$NAMED"
  assert_equal "$(values_of text | grep -c '^what="unset"')" 40
}
