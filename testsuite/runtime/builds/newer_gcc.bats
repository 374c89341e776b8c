#!/usr/bin/env bats
# What GCC has gained since version 11 works with sleds. Older ones are given the nearest they have.

load builds

NEWER_PATHS='main 1
main;rotate 1
main;rotate;rotate 2
main;rotate;halt 1
main;careless 1
main;careless;leaf 2
main;forwards 1
main;forwards;leaf 1'

@test "musttail, preserve_none and no_callee_saved_registers" {
  for flags in -O2 $(from_gcc 14 -fhardened) $(from_gcc 15 -O0); do
    build_both runtime/builds/newer.c "$flags" -w
    assert_equal "$(./app)" '321654 14 15'
    assert_paths_in_every_mode <<<"$NEWER_PATHS"
  done
}

@test "args never records another register for a preserve_none function" {
  build runtime/builds/newer.c
  trace args=halt
  recorded=$(sledtrace export --format=chrome trace.sled | jq -r '.. | .argument? // empty')
  if [ -n "$(from_gcc 16 preserve_none)" ]; then expected=''; else expected=4; fi
  assert_equal "$recorded" "$expected"
}

@test "a function that scrubs its stack is a wrapper and a body, and sled_never covers both" {
  cat >secret.c <<'C'
#include "traced.h"
TRACED __attribute__((strub("callable"))) int leaf(int x) { return x + 1; }
__attribute__((noinline, strub("internal"))) int secret(int x) { volatile int key[40] = {x}; return leaf(key[0]) * 3; }
__attribute__((sled_never, strub("internal"))) int hidden(int x) { volatile int key[40] = {x}; return key[0]; }
int (*volatile call[])(int) = {secret, hidden};
int main(int argc, char **argv) { return call[0](argc) + call[1](argc); }
C
  build_both secret.c -Wno-attributes
  if [ -n "$(from_gcc 14 strub)" ]; then
    assert_like_plain <<<$'main 1\nmain;secret 1\nmain;secret;secret.strub.0 1\nmain;secret;secret.strub.0;leaf 1'
  else
    assert_like_plain <<<$'main 1\nmain;secret 1\nmain;secret;leaf 1'
  fi
}
