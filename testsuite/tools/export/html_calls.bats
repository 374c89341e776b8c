#!/usr/bin/env bats
# The page's slow calls and requests: in Chromium, on traces whose times are known by construction,
# and against the figures of `slowest` and `requests`, on real ones.
# shellcheck disable=SC2016 # the quotes hold JavaScript and jq
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../../support/shell/html_page

# `strips` prints each bar's name, and where it begins and how wide it is, in hundredths. `visit`
# opens another page in the same browser.
HELPERS='const strips = (lanes) => show(`${lanes} .lane > p, ${lanes} .strip`, (one) => one.ariaLabel
    ? [one.ariaLabel.split(" · ")[0],
       ...[one.offsetLeft, one.offsetWidth].map((x) => Math.round(100 * x / one.parentNode.offsetWidth))].join(" ")
    : one.innerText);
  const visit = async (name) => {
    await page.goto("about:blank");
    await page.setContent(process.mainModule.require("fs").readFileSync(name, "utf8"));
  };'

# export_as NAME [ARGUMENT…]: makes NAME.html.
export_as() {
  sledtrace export --format=html -o "$1.html" "${@:2}" 2>/dev/null
}

# page_data ARGUMENT…: the JSON in the export.
page_data() {
  sledtrace export --format=html "$@" 2>/dev/null |
    sed -n '/^<script id="data"/,/<\/script>$/ { s/^<script[^>]*>//; s/<\/script>$//; p }'
}

# assert_calls_match FUNCTION TRACE…: data.json has the times and the typical time that `slowest` gives.
assert_calls_match() {
  sledtrace slowest --top=5 --format=json "$@" 2>/dev/null >slowest.json
  assert_equal "$(jq -c --arg name "$1" '.rows as $rows | .slowCalls[] | select($rows[.row].name == $name) |
    [.total, .typical, .peers]' data.json)" \
    "$(jq -c '.[] | [.total_ns, .typical_ns, .whole_calls]' slowest.json)"
}

# locks FROM TO ADDRESS HOLDER: the events of a wait for a mutex.
locks() { echo "in 5 $1 lock $1 1 $3 $4 0 off $2 $(($2 - $1)) 0 out 5 $2"; }

# write_chain FILE [SCRIPT]: f waits for the worker, which waits for the janitor, which writes.
write_chain() {
  write "$1" <<TRACE
flight waits function 5 80 lock
function 6 96 sync
thread 3 102 <b>"jan
recipe key 1 1 1 64 plan 1
buffer 1 1 0 0  in 1 0 in 2 0 values 1 3 out 2 10 in 2 20 values 1 4 out 2 30
  in 2 100 values 1 57 $(locks 100 900 0x40 101) out 2 900
buffer 2 1 0 0  in 3 0 $(locks 10 700 0x80 102) wake 900 1 0x40 1 out 3 900
buffer 3 1 0 0  in 4 0 in 6 60 off 700 640 0 outcome 700 5 0 /db 5 us</script>$(printf '\342\200\256')
  out 6 700 wake 700 1 0x80 1 out 4 700
${2-} ending 1 1000 0
TRACE
}

@test "the page opens on the outlier, and says what stalled, parked or bounds a call" {
  write_requests
  write stall.sled <<<'cost 25 events 1 1 0 0  in 2 0 out 2 10  in 2 10 stall 515 500 1 out 2 522  ending 1 522 0'
  write fiber.sled <<<'flight  buffer 1 1 0 0  switch 1 60 in 2 60 in 3 62 out 3 70 switch 0 70
    switch 1 90 out 2 95 switch 0 95  ending 1 100 0'
  write bound.sled <<<'events 1 1 0 0  in 1 0 in 2 10 jump 2 20 lapse 2 500 out 1 600 in 3 2000'
  cp fiber.sled copy.sled
  export_as stall stall.sled
  export_as fiber fiber.sled copy.sled
  export_as bound bound.sled
  assert_shows "$HELPERS"'
    await show("#story, #requests, #outliers button, #call .title, #call-facts, #part-rows tr");
    await show("#excess-rows tr, #excess-note");
    await strips("#timeline");
    await page.click("#rows button:text-is(\"g\")");
    await page.click("#ranks button:has-text(\"#4\")");
    await page.reload();
    await show("#ranks button, #call-title, #timeline .lane > p");
    await page.fill("#search", "mai");
    await show("#call-title");
    await page.fill("#search", "none");
    await show("#call-title, #no-calls");
    await visit("stall.html");
    await show("#call-title, #timeline .stalled, #call-folded, #part-rows tr, #cost");
    await visit("fiber.html");
    await show("#notices li:last-child, #ranks button, #timeline .gap, #call-folded");
    await visit("bound.html");
    await show("#outliers button", (button) => button.childNodes[1].textContent);
    await show("#call-title, #rows .alarm");' <<'LINES'
f 400 ns 4.0×
g 100 ns 1.1×
main 900 ns
h 280 ns
f took 400 ns at 0.000000200 s in process 100
a typical call takes 100 ns (the median of 4) · argument 42
h 1 280 ns 70.0%
g 1 100 ns 25.0%
f 1 20 ns 5.0%
f > h 280 ns 280 ns 0 ns 1 0
f 10 ns 20 ns 10 ns 1 1
f > g 10 ns 100 ns 90 ns 1 1
thread 100 (app) called from main
f 0 100
g 0 25
h 30 70
#1 100 ns
#2 90 ns
#3 90 ns
#4 80 ns
g took 80 ns
thread 101 (worker) called from f
main took 900 ns
No function matches “none”.
f took 12 ns
stalled by the recorder
The recorder stalled it for a further 500 ns: the timeline includes that, but the figures do not.
f [mostly tracing] 1 12 ns 100.0%
, an estimated 25 ns for each call
fiber.sled and copy.sled are windows of one recording, so a call that both hold counts twice; give one at a time
#1 15 ns
parked
Its stack was parked for a further 20 ns.
unknown
600 ns
≤ 490 ns
g took an unknown time [unfinished, length unknown]
[self at least]
[at most]
[unfinished, length unknown]
LINES
}

@test "a snapshot's page tells its story, and draws a chain of holders beside the call" {
  write_chain trace.sled
  write_chain trace.sled.snap1 'trigger 1 1 2 100 900'
  assert_shows "$HELPERS"'
    await show("#story, #ranks button, #call-place");
    await strips("#timeline");
    await page.focus("#timeline .strip");
    for (const key of [...Array(7).fill("ArrowDown"), "Enter"]) await page.keyboard.press(key);
    await show("#timeline .strip-facts");
    await page.reload();
    console.log(page.url().split("#")[1]);
    await show("#timeline .pill, #timeline .ticks span:last-child");
    await page.keyboard.press("Escape");
    await show("#timeline .pill, #timeline .ticks span:last-child");
    await page.focus("#outliers button");
    for (let i = 0; i < 3; i++) await page.keyboard.press("Tab");
    console.log(await page.locator("#slowest :focus").count());
    await show("#search", (box) => box.offsetTop < document.querySelector("h1").offsetHeight);
    await page.setViewportSize({width: 360, height: 700});
    await show("html", (html) => html.scrollWidth);' trace.sled.snap1 <<'LINES'
f(key=57) took 800 ns, where a typical call takes 10 ns. It spent 800 ns waiting in f > lock: lock 0x40, held by thread 101 (worker) for 800 ns, which meanwhile spent 600 ns waiting in g > lock; lock 0x80, held by thread 102 (<b>"jan) for 600 ns, which meanwhile spent 600 ns waiting in h > sync on /db 5 us</script>\u202e (descriptor 5).
#1 800 ns
#2 10 ns
#3 10 ns
at 0.000000100 s in process 100, in trace.sled.snap1
thread 100 (app) called from main
f 0 100
lock 0 100
waiting 0 100
thread 101 (worker) its calls meanwhile
lock 0x40, held by thread 101 (worker) for 800 ns 0 100
g 0 100
lock 0 75
waiting 0 75
thread 102 (<b>"jan) its calls meanwhile
lock 0x80, held by thread 102 (<b>"jan) for 600 ns 0 75
h 0 75
sync 0 75
waiting 0 75
lock 0x80, held by thread 102 (<b>"jan) for 600 ns · this stretch is 600 ns, from 0 ns
span=0-600
500 ns
Zoom out
600 ns
0
true
360
LINES
}

@test "a request is drawn as its pieces, with the queue and the holder of a lock" {
  write <<TRACE
waits function 5 80 lock
recipe id 1 1 2 64 recipe id 2 1 2 64 plan 1
events 1 1 0 0  in 1 0 in 2 10 values 1 7 out 2 20 in 2 100 values 1 8 out 2 150
  in 4 200 wake 600 1 0x40 1 out 4 600 out 1 900
events 2 1 0 0  in 3 50 values 1 7 out 3 100 in 3 300 values 1 8 $(locks 350 600 0x40 0) out 3 600
ending 1 900 0
TRACE
  export_as cut --depth=1 trace.sled
  # The chunk is a trigger: the span with the label 2 and the key 9 was slow from 10 to 500.
  write_annotated span.sled <<<"flight buffer 1 1 0 0  extended 10 5 4 2 1 9 1 extended 500 6 4 2 1 9 1
    chunk 14 word 500 word 10 word $((1 << 32 | 1)) word $((4 << 32 | 2)) word 500 word 9 ending 1 600 0"
  export_as span span.sled
  assert_shows "$HELPERS"'
    await show("#kinds tr, #request-list button, #request-title, #steps .step");
    await strips("#request-lanes");
    await show("#request-lanes .aside");
    await page.click("#request-list button:nth-child(2)");
    await page.reload();
    await show("#request-title");
    await visit("cut.html");
    await show("#kinds, #request, #request-notes");
    await visit("span.html");
    await show("#story, main > section:first-of-type h2");' <<'LINES'
name whole median p99 max queued partial kind
f 2 90 ns 500 ns 500 ns 30.5% 0 followed
f id=8 500 ns
f id=7 90 ns
f with id=8 took 500 ns: 150 ns queued, 350 ns in 2 pieces
+0 ns 50 ns f(id=8): 50 ns running, 0 ns waiting, 0 ns preempted on thread 100 (app)
+50 ns 150 ns queued
+200 ns 300 ns g(id=8): 50 ns running, 250 ns waiting, 0 ns preempted on thread 101 (worker) 250 ns waiting in g > lock lock 0x40, held by thread 100 (app) for at most 250 ns, which meanwhile spent 250 ns running in main > h
thread 100 (app)
f(id=8): 50 ns running, 0 ns waiting, 0 ns preempted 0 10
thread 101 (worker)
g(id=8): 50 ns running, 250 ns waiting, 0 ns preempted 40 60
between pieces
queued 10 30
thread 100 (app) its calls meanwhile
lock 0x40, held by thread 100 (app) for at most 250 ns 50 50
main 0 100
f 0 10
h 20 80
f
f with id=7 took 90 ns: 30 ns queued, 60 ns in 2 pieces
requests are left out, since the options would cut pieces out of them
span load with key 9 took 490 ns: 0 ns queued, 490 ns in 1 piece.
Requests
LINES
}

@test "every call counts in where the time went, drawn or not, and recursion is ranked as by slowest" {
  need jq
  # Each f recurses 40 deep, and at the bottom calls g 1,000 times for 3 ns.
  awk 'BEGIN {
    print "events 1 1 0 0 in 1 0"
    for (round = 1; round <= 3; round++) {
      for (i = 0; i < 40; i++) print "in 2", t += round
      for (i = 0; i < 1000; i++) { print "in 3", t += 1; print "out 3", t += 3 }
      for (i = 0; i < 40; i++) print "out 2", t += round
    }
    print "out 1", t, "ending 1", t, 0
  }' | write
  page_data trace.sled >data.json
  assert_calls_match f trace.sled
  assert_equal "$(jq -c '.rows as $rows | .slowCalls[] | select($rows[.row].name == "f") |
    [.typical, (.parts[] | $rows[.[0]].name, .[1], .[2])]' data.json)" '[4158,"g",1000,3000,"f",40,1237]
[4158,"g",1000,3000,"f",40,1158]
[4158,"g",1000,3000,"f",40,1079]'
}

@test "what samples show of a call is marked, and the table stays that of report" {
  need jq
  write_sampled <<TRACE
events 1 1 0 0  in 5 100000 out 5 1000000
chunk 21 $(sample 3 500000 200000 500000 0x204 0x104) $(sample 3 900000 500000 900000 0x304 0x204 0x104)
TRACE
  assert_equal "$(page_data trace.sled | jq -r '. as $data | (.rows[] | select(.name == "a") | .self),
    (.slowCalls[0].parts[] | "\($data.rows[.[0]].name) \(.[2]) \($data.marks[.[3] | log2])")')" '900000
c 400000 sampled
b 300000 sampled
a 200000 path may be incomplete'
}

@test "a real program's calls have the figures of slowest, in snapshots and less their idle time" {
  need jq
  build "$ROOT/docs/examples/cache.c" -g -pthread
  trace 'mode=flight slow=handle@30ms waits=1 values=handle idle=usleep'
  page_data trace.sled* >data.json
  for name in janitor lookup main handle; do
    assert_calls_match "$name" trace.sled*
  done
  assert_equal "$(jq -c '.comparisons[0].paths[0] | [.path, .excess, .typicalSelf]' data.json)" \
    "$(jq -c '.[0].paths[0] | [(.path | join(" > ")), .excess_ns, .typical_self_ns]' slowest.json)"
  assert_equal "$(jq -c '.slowCalls[0] | [.isTrigger, (.waits[0] | .path, .self), .holders[0].lock]' data.json)" \
    "$(jq -c '.[0].paths[0] | [1, (.path | join(" > ")), .self_ns, .locks[0].name]' slowest.json)"
}

@test "a real pool's requests have the figures of requests" {
  need jq
  build "$ROOT/docs/examples/pool.c" -g -pthread
  trace 'waits=1 follow=submit@job.id,work@job.id'
  assert_equal "$(page_data trace.sled | jq -c '.requests | (.kinds[] | [.whole, .median, .p99, .max, .queued]),
    (.slowest[] | .start as $start | [.key, .length, (.pieces[] | .start + $start, .queued, .length)])')" \
    "$(sledtrace requests -n 20 --format=json trace.sled | jq -c '
      (.kinds[] | [.whole, .median_ns, .p99_ns, .max_ns, .queued_ns]), (.requests[] |
      [.key, .total_ns, (.pieces[] | .start_ns, .queued_ns, .total_ns + .stalled_ns)])')"
}
