# For tests that open the HTML export of trace.sled in a browser.
# shellcheck disable=SC2016,SC2034 # the quotes hold JavaScript, for the tests to use

# assert_shows STATEMENTS [ARGUMENT…] <<LINES: what support/viewers/page.js prints of the export, which must be
# made in 300 MB and fit in 5. PAGE_BROWSER=firefox takes that in place of Chromium.
assert_shows() {
  if [ "${PAGE_BROWSER:-}" = firefox ]; then
    need node firefox-esr
  else
    need node chromium "$NODE_MODULES/playwright-core"
  fi
  (ulimit -d 290000 && sledtrace export --format=html -o page.html "${@:2}" trace.sled 2>notices)
  (($(wc -c <page.html) < 5000000)) || fail "the page has $(wc -c <page.html) bytes"
  NODE_PATH=$NODE_MODULES node "$TESTSUITE/support/viewers/page.js" page.html "$1" "${PAGE_BROWSER:-}" \
    >shown </dev/null
  assert_equal "$(cat shown)" "$(cat)"
}

# A bar's name, and where it begins and how wide it is, in hundredths.
BARS='const bars = (chart) => show(`${chart} .bar`, (bar) => [bar.ariaLabel,
  ...[bar.offsetLeft, bar.offsetWidth].map((x) => Math.round(100 * x / bar.parentNode.offsetWidth))].join(" "));'

# Four calls of f. g always takes the most time, but h is what makes the third slow.
write_requests() {
  write <<'TRACE'
events 1 1 0 0  in 1 0
  in 2 0 in 3 0 out 3 90 out 2 100
  in 2 100 in 3 100 out 3 190 out 2 200
  in 2 200 argument 42 in 3 200 out 3 300 in 4 320 out 4 600 out 2 600
  out 1 900
events 2 1 0 0  in 2 0 in 3 0 out 3 80 out 2 100
ending 1 900 0
TRACE
}
