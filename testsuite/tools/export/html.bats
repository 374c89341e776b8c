#!/usr/bin/env bats
# The HTML export, clicked through in Chromium, on traces whose times are known by construction.
# shellcheck disable=SC2016 # the quotes hold JavaScript
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../../support/shell/html_page

@test "the flame graph zooms by mouse and keys, the table sorts, and a search narrows both" {
  write_requests
  assert_shows "$BARS"'
    await bars("#flame");
    await page.click("#flame .bar:text-is(\"h\")");
    await bars("#flame");
    for (const key of ["Escape", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
    await show("#tip");
    await page.click("#columns :text-is(\"self\")");
    await show("#rows tr");
    await show("#rows tr:has(:text-is(\"f\")) .histogram [title]", (bin) => bin.title);
    await page.keyboard.type("/G");
    await show("#matched, #flame .match, #rows .name, #outliers .name");' <<'LINES'
all 0 100
main 0 90
f 0 60
g 0 28
h 28 28
f 90 10
g 90 8
all 0 100
main 0 100
f 0 100
h 0 100
f 100 ns (10.0%) · self 20 ns · 1 call
g 4 360 ns 360 ns 80 ns 90 ns 100 ns 100 ns 100 ns
main 1 900 ns 300 ns 900 ns 900 ns 900 ns 900 ns 900 ns
h 1 280 ns 280 ns 280 ns 280 ns 280 ns 280 ns 280 ns
f 4 700 ns 60 ns 100 ns 100 ns 400 ns 400 ns 400 ns
3 calls, 100 ns to 106 ns
1 call, 378 ns to 400 ns
g
matches: 360 ns (36.0%)
g
g
g
LINES
}

@test "names stay text, and losses, open ends and cuts are stated, once" {
  printf '%b\n' 'function 5 80 </script><!--<img src=x onerror=alert(1)>/* SCRIPT */\001\377' \
    'events 1 1 0 0  in 5 0 in 2 10 out 2 20  ending 1 50 7' | write
  assert_shows 'await show("#notices li, #folded li, #call-title, #flame .bar")' --depth=1 <<'LINES'
trace.sled: incomplete: 7 events were lost while tracing
Cut down with --depth=1.
</script><!--<img src=x onerror=alert(1)>/* SCRIPT */\x01\xff took at least 50 ns [unfinished]
all
</script><!--<img src=x onerror=alert(1)>/* SCRIPT */\x01\xff [unfinished]
LINES
  assert_equal "$(cat notices)" 'sledtrace: trace.sled: incomplete: 7 events were lost while tracing'
}

@test "a profile has a flame graph and a table, and says why it has no timelines" {
  write <<<'profile node 1 0 1 1 100 40 100 100 took 1 100 1
    node 2 1 2 2 60 60 20 40 took 2 20 1 took 2 40 1  ending 1 130 0'
  assert_shows "$BARS"'await show("#no-calls, #calls, #rows tr"); await bars("#flame");' <<'LINES'
A profile has only totals, so it gives no timelines; for those, record with mode=trace or mode=flight.
main 1 100 ns 40 ns 100 ns 100 ns 100 ns 100 ns 100 ns
f 2 60 ns 60 ns 20 ns 20 ns 40 ns 40 ns 40 ns
all 0 100
main 0 100
f 0 60
LINES
}

@test "deep recursion and long runs of calls are folded, and the page says so" {
  awk 'BEGIN {
    print "events 1 1 0 0 in 1 0"
    for (i = 0; i < 5000; i++) print "in 3", 20 * i, "out 3", 20 * i + 20
    for (i = 0; i < 200000; i++) {
      if (i % 1000 == 0) print "events 1", i / 1000 + 2, 0, 1 + (i < 100000 ? i : 200000 - i)
      print (i < 100000 ? "in" : "out"), 2, 100000 + i
    }
    print "out 1 300000 ending 1 300000 0"
  }' | write
  assert_shows 'await page.click("#rows button:text-is(\"main\")");
    await show("#notices, #folded li, #call-folded, #timeline .merged, #flame .merged");' <<'LINES'
The flame graph stops at 200 levels; deeper calls are [folded away].
g × 5,000
Neighbouring calls under 32 ns are merged into striped bars. Calls more than 32 levels down are not drawn.
[folded away]
LINES
}

@test "of 300,000 paths and 3,000 long names on 1,000 threads, the heaviest are kept" {
  # Thread t calls a function of its own, which calls the same 300. 1,700 more take no time.
  awk 'BEGIN {
    for (name = "<"; length(name) < 2000;) name = name name
    print "module 10 3000 cd34 /lib/big.so"
    for (i = 0; i < 3000; i++) print "function", 10 + i, 16 * i, "n" i name
    for (t = 0; t < 1000; t++) {
      print "thread", t + 3, t + 200, "pool"
      print "events", t + 3, "1 0 0 in", 10 + t, 0
      for (i = 0; i < 300; i++) print "in", 1010 + i, 10 * i, "out", 1010 + i, 10 * i + 9
      print (t == 999 ? "in 4 3000 out 4 3000000 out 1009 3000000" : "out " 10 + t " 3000")
    }
    print "events 1 1 0 0"
    for (id = 1310; id < 3010; id++) print "in", id, 0, "out", id, 0
    print "ending 1 3000000 0"
  }' | write
  assert_shows 'await show("#notices, #folded li");
    await page.fill("#search", "h");
    await page.hover("#flame .match:text-is(\"h\")");
    await show("#rows tr, #tip");
    await page.fill("#search", "n");
    await page.locator("#flame .match.plain").first().click();
    await show("#flame :focus");
    console.log(await page.locator(".bar").count() < 2000);' <<'LINES'
To fit, this page leaves out 1,001 lighter functions, drawn as [other functions]; sledtrace report lists all.
Whole names that end in … are cut short (1,999).
The flame graph has the 15,000 heaviest paths; the rest are [folded away].
The bottom-up graph has the 7,500 heaviest paths; the rest are [folded away].
There were too many paths to count them all, so a part of a drawn path's calls may be in [folded away] too.
There are no timelines for the 1,700 functions whose slowest calls are the shortest; see sledtrace slowest.
h 1 3.00 ms 3.00 ms 3.00 ms 3.00 ms 3.00 ms 3.00 ms 3.00 ms
h 3.00 ms (50.0%) · self 3.00 ms · 1 call
[too narrow to draw]
true
LINES
}

@test "a long C++ name keeps the function's own name, and is whole in its tooltip" {
  write <<'TRACE'
function 5 80 std::pair<int, long> app::Index<std::vector<int, std::allocator<int> > >::find<int>(int const&) const
function 6 96 bool std::operator< <char, std::char_traits<char> >(std::string const&, char const*)
events 1 1 0 0  in 5 0 in 6 10 out 6 20 out 5 30  ending 1 30 0
TRACE
  assert_shows 'await show("#rows .name"); await show("#rows .name", (name) => name.title.indexOf("\n"));' <<'LINES'
app::Index::find
std::operator<
101
84
LINES
}
