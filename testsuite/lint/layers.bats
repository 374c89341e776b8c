#!/usr/bin/env bats
# bats file_tags=native
# The check of layers passes a small sound tree, and names each fault that is planted in it.

load ../support/shell/sled

# put FILE LINE…: appends the lines.
put() {
  mkdir -p "${1%/*}"
  printf '%s\n' "${@:2}" >>"$1"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >layers.txt <<'LIST'
safe-imports _GLOBAL_OFFSET_TABLE_ getauxval
part runtime
include-folders src
signal-safe src/os/
    system-calls
    ordinary loader.c
    imports fork.c getpid  # at start-up
signal-safe src/arch/*/
    processors
signal-safe src/recorder/
signal-safe src/callout/
    apart-from src/recorder/
signal-safe src/arch/*/fast.c
    named-by src/recorder/
ordinary src/lifecycle/
    backends
ordinary src/api/
part tools
include-folders src
ordinary tools/
LIST
  put src/os/os.h 'struct backend { int kind; };' 'long syscall(long, ...);'
  put src/os/loader.c '#include <stdlib.h>' 'void *load(void) { return malloc(1); }'
  put src/os/fork.c '#include <unistd.h>' 'int watch(void) { return getpid(); }'
  put src/arch/one/sleds.h '#define IS_X86_64 1'
  put src/arch/one/fast.c 'int record(void);' 'int fast(void) { return record(); }'
  put src/recorder/log.h '/* As on x86_64, recorder_backend makes no syscall(). */' 'int record(void), fast(void);'
  put src/recorder/log.c '#include "log.h"' '#include "os/os.h"' '#include <sys/auxv.h>' \
    'const struct backend recorder_backend = {1};' 'int record(void) { return fast() + (int)getauxval(0); }'
  put src/callout/call.h 'int call(void);'
  put src/lifecycle/start.c '#include "os/os.h"' 'extern const struct backend recorder_backend;' \
    'const void *start(void) { return &recorder_backend; }'
  put src/api/api.h 'int api(void);'
  put src/api/api.c '#include <stdio.h>' 'int api(void) { return puts("not on AArch64"); }'
  put tools/main.c 'int main(void) { return 0; }'
}

lint() {
  local sources source
  mapfile -t sources < <(find src tools -name '*.c')
  for source in "${sources[@]}"; do "$CC" -Isrc -MMD -c "$source" -o "$source.o" || return; done
  python3 -B "$ROOT/.ci/lint_layers.py" layers.txt "${sources[@]/%/.o}"
}

# assert_faults FAULT…: these are all, each followed by a remedy.
assert_faults() {
  run -1 lint
  assert_equal "$(sed -nE 's/; [^;]+$//p' <<<"$output")" "$(printf '%s\n' "$@")"
  assert_equal "${#lines[@]}" $#
}

@test "a sound tree passes in silence" {
  run -0 lint
  assert_equal "$output" ''
}

@test "an include of a later layer fails" {
  put src/os/os.h '#include "api/api.h"'
  put src/callout/call.h '#include "../api/api.h"'
  assert_faults 'src/callout/call.h: upward: includes src/api/api.h, which comes later in layers.txt' \
    'src/os/os.h: upward: includes src/api/api.h, which comes later in layers.txt'
}

@test "a symbol of a later layer fails, though no header is included" {
  put src/os/fork.c 'int api(void), fast(void);' 'int cheat(void) { return api() + fast(); }'
  assert_faults 'src/os/fork.c: upward: uses api of src/api/api.c, which comes later in layers.txt' \
    'src/os/fork.c: upward: uses fast of src/arch/one/fast.c, which comes later in layers.txt'
}

@test "layers and parts that are apart fail in either direction" {
  put src/callout/call.h '#include "recorder/log.h"'
  put src/recorder/more.h '#include "callout/call.h"'
  put tools/main.c '#include "api/api.h"'
  assert_faults 'src/callout/call.h: apart: includes src/recorder/log.h, but the two may not know each other' \
    'src/recorder/more.h: apart: includes src/callout/call.h, but the two may not know each other' \
    'tools/main.c: apart: includes src/api/api.h, which is of another part, runtime'
}

@test "each cycle between modules fails, by includes or by symbols" {
  put src/api/api.c '#include "b.h"'
  put src/api/b.h 'int b(void);'
  put src/api/b.c '#include "c.h"'
  put src/api/c.h '#include "api.h"'
  put tools/main.c 'int help(void);' 'int usage(void) { return help(); }'
  put tools/help.c 'int usage(void);' 'int help(void) { return usage(); }'
  assert_faults \
    'src/api/api.c: cycle: includes src/api/b.h, src/api/b.c includes src/api/c.h, src/api/c.h includes src/api/api.h' \
    'tools/help.c: cycle: uses usage of tools/main.c, tools/main.c uses help of tools/help.c'
}

@test "an import fails in signal-safe code, though another file may have it" {
  put src/os/fork.c '#include <stdlib.h>' 'void *grow(void) { return malloc(1); }'
  put src/recorder/log.c '#include <unistd.h>' 'int who(void) { return getpid(); }'
  assert_faults 'src/os/fork.c: signal-safe: imports malloc, but may run inside a sled or a signal handler' \
    'src/recorder/log.c: signal-safe: imports getpid, but may run inside a sled or a signal handler'
}

@test "a raw system call fails outside its places" {
  put src/api/api.h '#define ID SYSTEM(getpid)' '#define TID syscall(186)'
  assert_faults 'src/api/api.h:2: system-call: SYSTEM makes a raw system call' \
    'src/api/api.h:3: system-call: syscall makes a raw system call'
}

@test "a processor's name fails outside its places" {
  put src/recorder/log.c '/* Two' 'lines. */' '#ifdef __aarch64__' '#endif'
  assert_faults 'src/recorder/log.c:8: processor: __aarch64__ names a processor'
}

@test "a backend's name fails outside its folder and the lifecycle" {
  put src/api/api.h '#define IS_RECORDING(backend) ((backend) == &recorder_backend)'
  assert_faults 'src/api/api.h:2: backend: names recorder_backend outside its folder'
}

@test "a folder that the list lacks fails, and so does a name that the tree lacks" {
  put src/api/new/new.h ''
  rm src/os/loader.c
  assert_faults 'layers.txt:4: stale: no file of this layer is loader.c' 'src/api/new/new.h: unlisted: it is in no layer'
}

@test "a slip in the list is refused with its line" {
  echo '    system-call' >>layers.txt
  assert_faults "layers.txt:21: 'system-call' is no property, or lacks its words"
}
