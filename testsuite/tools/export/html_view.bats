#!/usr/bin/env bats
# The HTML export as a whole: its address, keys, callers, names and sizes, in Chromium and Firefox.
# shellcheck disable=SC2016 # the quotes hold JavaScript
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../../support/shell/html_page

# g has 100 ns under f and 300 under h, which calls itself.
write_callers() {
  write <<'TRACE'
events 1 1 0 0  in 1 0
  in 2 0 in 3 0 out 3 40 in 3 40 out 3 100 out 2 150
  in 4 200 in 4 300 in 3 400 out 3 700 out 4 750 out 4 800
  out 1 1000
ending 1 1000 0
TRACE
}

# A visit that uses only what both browsers' drivers have. Each `state` prints one line.
VISIT='
  const state = async () => console.log(await page.evaluate(() => [
    document.querySelector("#search").value,
    ...["#function-name", "#directions [aria-pressed=true]", "#flame .zoomed:not([hidden]) .name", "[aria-sort]"]
      .map((selector) => document.querySelector(selector)?.textContent),
    [...document.querySelectorAll("#rows .name")].map((name) => name.textContent).join()].join("|")));
  const steps = await page.evaluate(() => history.length);
  await page.click("#columns th:nth-child(4) button");
  await page.click("#directions button:last-child");
  await page.click("#flame .bar[aria-label=g]");
  await page.keyboard.type("/main");
  await page.click("#callees a");
  await state();
  console.log(await page.evaluate(() => history.length) - steps, "steps");
  await page.reload();
  await state();
  await page.keyboard.press("/");
  await page.keyboard.press("Escape");
  await state();
  for (let step = 0; step < 6; step++) {
    await page.goBack();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await state();
  }'
VISITED='main|h|bottom-up|g|self|main
5 steps
main|h|bottom-up|g|self|main
main|h|bottom-up||self|main
main|h|bottom-up|g|self|main
main|main|bottom-up|g|self|main
|g|bottom-up|g|self|g,h,main,f
|g|bottom-up||self|g,h,main,f
|g|top-down||self|g,h,main,f
|g|top-down||total|main,h,g,f'

@test "the view survives a reload, Back undoes each step, and a garbled address does no harm" {
  write_callers
  assert_shows "$VISIT"'
    await page.goto(page.url().split("#")[0] +
      "#function=gone&flame=zz.-1&sort=constructor&direction=__proto__&weight=toString&order=%&%zz=");
    await page.reload();
    await state();' <<<"$VISITED
|g|top-down||total|main,h,g,f"
}

@test "an address that is sent opens where it points, and the page names its options" {
  write_callers
  assert_shows 'await page.click("#flame .bar[aria-label=h]");
    const sent = await page.context().browser().newPage({offline: true, hasTouch: true, viewport: {width: 360, height: 500}});
    await sent.goto(page.url());
    console.log(await sent.evaluate(() => {
      const {top} = document.querySelector("#flame").getBoundingClientRect();
      return top > 0 && top < innerHeight;
    }), await sent.innerText("#flame .zoomed .name"));
    await sent.tap("#flame .bar[aria-label=main]");
    console.log(await sent.innerText("#flame .zoomed .quiet"));
    await show("#folded li");' --hide=f --through=main <<'LINES'
true h
1.00 µs (100.0%) · self 300 ns · 1 call
Cut down with --hide=f, --through=main.
LINES
}

@test "Firefox shows the same" {
  write_callers
  PAGE_BROWSER=firefox assert_shows "$VISIT" <<<"$VISITED"
}

@test "callers and callees are exact under recursion, and bottom-up starts from self time" {
  write_callers
  assert_shows "$BARS"'
    await page.click("#rows button:text-is(\"g\")");
    await show("#callers tr, #callees tr, #relatives-note");
    await page.click("#callers a:text-is(\"h\")");
    await show("#function-facts, #callers tr, #callees tr, #relatives-note");
    await page.click("#directions :text-is(\"bottom-up\")");
    await page.click("#flame .bar[aria-label=g]");
    await bars("#flame");
    await page.click("#flame .bar[aria-label=f]");
    await show("#flame .zoomed");
    await page.click("#flame .zoomed button");
    await show("#flame .zoomed");
    await page.fill("#search", "nothing");
    await show("#call, #function, #no-function, #matched, #row-count");' <<'LINES'
h 1 300 ns 75.0%
f 2 100 ns 25.0%
self time 400 ns 100.0%
2 calls · total 600 ns · self 300 ns · in app
main 1 600 ns 100.0%
h 1 450 ns 75.0%
self time 300 ns 50.0%
h 1 450 ns 75.0%
g 1 300 ns 50.0%
It is recursive, so these times overlap, and the shares add up to over 100%.
all 0 100
g 0 100
h 0 75
h 0 75
main 0 75
f 75 25
main 75 25
Zoom out (Esc) f 100 ns (10.0%) of self time in g · 2 calls of that
No function matches “nothing”.
no match
No function matches “nothing”.
LINES
}

@test "bottom-up has the time of paths that are too light or too deep to be drawn top-down" {
  # g has 1 ns on each of 22,500 paths, and h has 7,500 ns below the last level.
  awk 'BEGIN {
    print "module 10 150 cd34 /lib/big.so"
    for (i = 0; i < 150; i++) print "function", 10 + i, 16 * i, "n" i
    print "events 1 1 0 0"
    for (i = 0; i < 22500; i++) {
      a = 10 + int(i / 150); b = 10 + i % 150
      print "in", a, i, "in", b, i, "in 3", i, "out 3", i + 1, "out", b, i + 1, "out", a, i + 1
    }
    print "events 2 1 0 0"
    for (i = 0; i < 250; i++) print "in 2 0"
    print "in 4 0 out 4 7500"
    for (i = 0; i < 250; i++) print "out 2 7500"
    print "ending 1 22500 0"
  }' | write
  assert_shows 'await page.click("#directions :text-is(\"bottom-up\")");
    await page.focus("#flame .bar");
    for (const keys of [["Down"], ["Down"], ["Up", "Right"], ["Down"]]) {
      for (const key of keys) await page.keyboard.press(`Arrow${key}`);
      console.log((await page.innerText("#tip")).replace(/\s+/g, " ").replace(/^n\d+/, "n"));
    }
    await page.fill("#search", "n149");
    const [callers, callees] = (await page.innerText("#relatives-note")).match(/\d+/g).map(Number);
    console.log(callers + await page.locator("#callers tr").count(),
                callees + await page.locator("#callees a").count());' <<'LINES'
g self 22.5 µs (75.0%) · 22,500 calls
n 150 ns (0.5%) of self time in g · 150 calls of that
h self 7.50 µs (25.0%) · 1 call
[folded away] 7.50 µs on paths that are too light or too deep for this page
151 151
LINES
}

@test "a C++ name is found, told apart and copied; a phone and a keyboard reach everything" {
  local class='nlohmann::json_abi_v3_11_2::basic_json<std::map, std::vector, bool, long, double>'
  write <<TRACE
function 5 80 $class::operator=($class)
function 6 96 void $class::push_back<int>(int&&)
function 7 112 void $class::push_back<long>(long&&)
function 8 128 bool std::operator< <char, std::char_traits<char> >(std::string const&, $class const&)
cost 25 events 1 1 0 0  in 1 0 in 5 0 out 5 400 in 6 400 out 6 700 in 7 700 out 7 900 in 8 900 out 8 910
out 1 1000  ending 1 1000 0
TRACE
  assert_shows 'let tabs = 0;
    while (!await page.evaluate(() => document.activeElement.matches("#flame .bar")))
      await page.keyboard.press("Tab"), tabs++;
    console.log(tabs <= 8);
    await show("#rows td:first-child");
    await page.fill("#search", "basic_json");
    await show("#row-count");
    await page.fill("#search", "push_back<long>");
    await show("#rows .name");
    await page.fill("#search", "basic_json::operator=");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.click("#copy");
    await page.waitForSelector("#copy:text-is(\"Copied\")");
    console.log(await page.evaluate(() => navigator.clipboard.readText()));
    await page.setViewportSize({width: 360, height: 700});
    await page.waitForSelector("#flame .match:text-is(\"operator=\")");
    await page.click("#flame .match");
    await show("#flame .zoomed .quiet");
    console.log(await page.evaluate(() => document.documentElement.scrollWidth));' <<LINES
true
main
nlohmann::json_abi_v3_11_2::basic_json::operator=
nlohmann::json_abi_v3_11_2::basic_json::push_back
nlohmann::json_abi_v3_11_2::basic_json::push_back#2
std::operator< [mostly tracing]
3 of 5 functions
nlohmann::json_abi_v3_11_2::basic_json::push_back#2
$class::operator=($class)
400 ns (40.0%) · self 400 ns · 1 call
360
LINES
}

# Past every limit at once: functions, names, levels, paths and edges, with waits and times of years.
write_the_most() {
  awk 'BEGIN {
    for (list = "<a>"; length(list) < 1000;) list = "<b" list ", c" list " >"
    for (scope = "outer::"; length(scope) < 300;) scope = scope scope
    print "waits module 10 2100 cd34 /lib/big.so"
    for (i = 0; i < 2100; i++) print "function", 10 + i, 16 * i, scope "Box" list "::get" i "(int)"
    for (stack = 0; stack < 150; stack++) {
      print "events 1", stack + 1, "0 0"
      for (i = 0; i < 210; i++) {
        seed = (75 * seed + 74) % 65537
        open[i] = 10 + seed % 2100
        printf "in %d %.0f ", open[i], time += 1e11
        printf "off %.0f 30000000001 30000000001\n", time += 1e11
      }
      while (i--) printf "out %d %.0f\n", open[i], time += 1e11
    }
    printf "ending 1 %.0f 0\n", time
  }' | write
}

@test "a page at all of its limits fits, draws few bars, and keeps each function's own name" {
  local browser
  write_the_most
  for browser in chromium firefox; do
    PAGE_BROWSER=$browser assert_shows 'await page.click("#directions button:last-child");
      await page.keyboard.type("/Box::get");
      await page.click("#columns th:first-child button");
      await page.click("#flame .bar:nth-child(2)");
      await show("#row-count");
      console.log(...await page.evaluate(() => [
        document.querySelectorAll("#flame .bar").length < 2000,
        /^…(::outer)+::Box::get\d+$/.test(document.querySelector("#rows .name").textContent)]));' <<'LINES'
50 of 2,000 functions
true true
LINES
  done
}
