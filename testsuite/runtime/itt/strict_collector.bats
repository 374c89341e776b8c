# The strict collector judges Sled's ITT client, so Intel's client judges the collector.
# Intel's client is built only for this machine.
# bats file_tags=native

load ../../support/shell/sled

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  compile_on_intel_client intel support/programs/intel_tasks.c
}

# send LINE…
send() {
  printf '%s\n' "$@" | under_collector ./intel
}

@test "the collector counts call paths and names open tasks, with either handshake" {
  for style in new old; do
    STRICT_STYLE=$style send 'begin main' 'begin f' end 'begin f' end 'begin g'
    assert_collected <<'PATHS'
main 1
main;f 2
main;g 1
open main;g
PATHS
  done
}

@test "the collector counts by name, or lists the calls in order" {
  STRICT_REPORT=counts send 'begin f' 'begin f' end end
  assert_collected <<<'f 2'
  STRICT_REPORT=calls STRICT_MANNER=hostile,allocating send 'begin g' 'begin f' end end
  assert_equal "$(cat collected.*)" $'1 begin sled g\n1 begin sled f\n1 end sled\n1 end sled'
}

@test "Intel's client sends nothing to a disabled domain" {
  STRICT_MANNER=disabled send 'begin f' end
  assert_equal "$(cat collected.*)" ''
}

@test "the collector aborts at an orphan end, a wrong domain or a duplicate handle" {
  run -134 send 'begin f' end end
  assert_contains "$output" 'strict collector: orphan end: sled'
  run -134 send 'begin f' 'domain other' end
  assert_contains "$output" 'strict collector: wrong domain: other'
  run -134 send 'handle f' 'handle f'
  assert_contains "$output" 'strict collector: duplicate handle: f'
}
