# What the tests of Clang's files share.

# clang_xray OUTPUT SOURCE [FLAG…]: with a sled in every function. SOURCE is in this folder.
clang_xray() {
  local clang=clang-19
  [[ $2 == *.c ]] || clang='clang++-19'
  "$clang" -O2 -fxray-instrument -fxray-instruction-threshold=1 "$TESTSUITE/tools/xray/$2" \
    -o "$1" "${@:3}"
}

# xray_log FILE <<RECORDS: writes a basic log of process 99 at two ticks a nanosecond. A record is
# `in|out|tail ID TID NS`, or `arg ID TID NS VALUE` for an entry and its argument.
xray_log() {
  perl -e 'my %kinds = (in => 0, out => 1, tail => 2, arg => 3);
    my @words = split " ", do { local $/; <STDIN> };
    print pack "S2 L Q x16", 3, 0, 3, 2e9;
    while (my ($kind, $id, $tid, $ns) = splice @words, 0, 4) {
      print pack "S x C L Q L2 x8", 0, $kinds{$kind}, $id, 2 * $ns, $tid, 99;
      print pack "S x2 L3 Q x8", 1, $id, $tid, 99, shift @words if $kind eq "arg";
    }' >"$1"
}
