# Who the Debian packages name as their maintainer.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../support/shell/sled

# maintainer [VARIABLE=VALUE…]: with ./config as all of git's configuration.
maintainer() {
  env -u DEBEMAIL -u DEBFULLNAME GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL="$PWD/config" "$@" \
    "$ROOT/tools/packaging/maintainer"
}

@test "it is whoever Debian's variables name, or else git's configuration" {
  need git
  printf '[user]\nname = From Git\nemail = git@example.org\n' >config
  assert_equal "$(maintainer)" 'From Git <git@example.org>'
  assert_equal "$(maintainer DEBEMAIL=a@example.org)" 'From Git <a@example.org>'
  assert_equal "$(maintainer DEBEMAIL='A B <a@example.org>')" 'A B <a@example.org>'
  assert_equal "$(maintainer DEBFULLNAME='A & \1' DEBEMAIL=a@example.org)" 'A & \1 <a@example.org>'
}

@test "no one is made up" {
  for given in DEBEMAIL= DEBEMAIL=a@example.org DEBFULLNAME=A; do
    run -1 --separate-stderr maintainer $given
    assert_equal "$output" ''
    assert_contains "$stderr" 'set DEBFULLNAME and DEBEMAIL'
  done
}
