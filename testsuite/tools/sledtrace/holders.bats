#!/usr/bin/env bats
# Why sledtrace slowest says that a call was slow, on traces whose causes are known by construction.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces

# As `write`, with waits. Functions 5 to 8 are a library's, and there are two more threads.
write_waits() {
  {
    printf '%s\n' waits 'function 5 80 lock' 'function 6 96 wait' 'function 7 112 sync' \
      'function 8 128 nap' 'thread 3 102 janitor' 'thread 4 103 fourth'
    cat
    echo 'ending 1 1000 0'
  } | write "$@"
}

# Each prints the events of one call.
# locks FROM TO ADDRESS HOLDER [KIND]
locks() { echo "in 5 $1 lock $1 ${5:-1} $3 $4 0 off $2 $(($2 - $1)) 0 out 5 $2"; }
# waits FROM TO ADDRESS [MUTEX [KIND]]
waits() { echo "in 6 $1 lock $1 ${5:-3} $3 0 ${4:-0} off $2 $(($2 - $1)) 0 out 6 $2"; }
# naps FROM TO
naps() { echo "in 8 $1 off $2 $(($2 - $1)) 0 out 8 $2"; }
ALL=0xffffffff

# assert_reasons [ARGUMENT…] <<TEXT: the indented lines about the slowest call of f.
assert_reasons() {
  run -0 --separate-stderr sledtrace slowest --top=1 "$@" f trace.sled </dev/null
  assert_equal "$(sed -nE '/^ +[0-9]+ ns +[0-9]/d; /^ +(excess|self) /d; s/^    //p' <<<"$output")" "$(cat)"
}

write_janitor() {
  write_waits <<TRACE
events 1 1 0 0  in 2 0 out 2 10  in 2 20 out 2 30
  in 2 100 in 3 105 $(locks 110 710 0x40 102) out 3 712 off 720 0 3 out 2 720
events 3 1 0 0  in 4 0 $(naps 0 50) in 7 60 off 700 640 0 outcome 700 5 0 /var/db/table
  out 7 700 wake 705 1 0x40 1 $(naps 706 990) out 4 990
TRACE
}

@test "a wait for a lock names its holder, and where that thread's time went during the wait" {
  write_janitor
  assert_prints slowest --top=1 f trace.sled <<'TEXT'
1. f took 620 ns: 17 ns running, 600 ns waiting, 3 ns preempted
at 0.000000100 s in process 100, thread 100 (app), in trace.sled
a typical call takes 10 ns (the median of 3)
excess    self  typical  calls  typical  spent      path
600 ns  600 ns     0 ns      1        0  waiting    f > g > lock
    lock 0x40, held by thread 102 (janitor) for 595 ns, which meanwhile spent
      590 ns waiting in h > sync
        on /var/db/table (descriptor 5)
  7 ns    7 ns     0 ns      1        0  running    f > g
  3 ns   13 ns    10 ns      1        1  preempted  f
TEXT
}

@test "JSON has the same facts, after the released fields" {
  need jq
  write_janitor
  run -0 --separate-stderr sledtrace slowest --top=1 --paths=1 --format=json f trace.sled
  assert_equal "$(jq -c '.[0] | to_entries[-7:] | from_entries' <<<"$output")" \
    '{"typical_marks":"","idle_ns":0,"running_ns":17,"waiting_ns":600,"preempted_ns":3,"unclassified_ns":0,"preemption":"little"}'
  assert_equal "$(jq -c '.[0].paths[0] | .spent, (.locks[] | [.kind, .address, .state, .time_ns, .tid, .thread]),
    (.locks[0].meanwhile.paths[] | [.path, .time_ns, .waiting_ns, .outcomes])' <<<"$output")" '"waiting"
["mutex","0x40","held",595,102,"janitor"]
["mutex","0x40","resuming",5,null,null]
[["h","sync"],590,590,[{"descriptor":5,"target":"/var/db/table","errno":0,"error":null,"time_ns":590,"calls":1}]]'
}

@test "cutting down never hides the holder" {
  write_janitor
  for option in --thread=100 --under=f --depth=1 --depth=2 --min-time=605ns --from=90ns; do
    echo "$option"
    assert_reasons "$option" <<'TEXT'
lock 0x40, held by thread 102 (janitor) for 595 ns, which meanwhile spent
  590 ns waiting in h > sync
    on /var/db/table (descriptor 5)
TEXT
  done
  assert_reasons --from=200ns --to=300ns <<'TEXT'
lock 0x40, held by thread 102 (janitor) for 100 ns, which meanwhile spent
  100 ns waiting in h > sync
    on /var/db/table (descriptor 5)
TEXT
}

@test "a lock passes through several hands in one wait, and one taken unseen gives only a bound" {
  write_waits <<TRACE
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 1 0 0  in 3 0 wake 200 1 0x40 1 out 3 200 $(naps 200 990)
events 3 1 0 0  $(locks 50 210 0x40 101) in 4 210 wake 600 1 0x40 1 out 4 600
events 4 1 0 0  in 1 0 wake 900 1 0x40 1 out 1 950
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 102 (janitor) for 390 ns, which meanwhile spent
  390 ns running in h
lock 0x40, held by thread 103 (fourth) for at most 300 ns, which meanwhile spent
  300 ns running in main
lock 0x40, held by thread 101 (worker) for 100 ns, which meanwhile spent
  100 ns running in g
TEXT
}

@test "a chain of holders is followed, and short waits add up under one path" {
  write_waits <<TRACE
events 1 1 0 0  in 2 100 $(locks 100 400 0x40 101) $(locks 400 700 0x40 101) out 2 700
events 2 1 0 0  in 3 0 $(locks 10 399 0x80 102) wake 399 1 0x40 1 $(locks 400 699 0x80 102)
  wake 699 1 0x40 1 out 3 700
events 3 1 0 0  in 4 0 $(naps 0 200) $(naps 200 399) wake 399 1 0x80 1 $(naps 400 699)
  wake 699 1 0x80 1 out 4 800
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 101 (worker) for 598 ns over 2 waits, which meanwhile spent
  598 ns waiting in g > lock (2 calls)
    lock 0x80, held by thread 102 (janitor) for 598 ns over 2 waits, which meanwhile spent
      598 ns waiting in h > nap (3 calls)
TEXT
}

@test "a long chain ends, and says so" {
  local i script=
  for ((i = 10; i < 30; i++)); do
    script+="thread $i $i link
      events $i 1 0 0 $(locks 0 900 $((i + 1)) $((i + 1))) wake 900 1 $i 1 "
  done
  write_waits <<<"$script events 1 1 0 0 in 2 100 $(locks 100 900 10 10) out 2 900"
  run -0 --separate-stderr sledtrace slowest f trace.sled
  assert_equal "$(grep -c 'meanwhile spent$' <<<"$output")" 8
  assert_contains "${lines[-1]}" "the waits go on, but are too many to follow"
}

@test "waits that are still open count, and a cycle is named" {
  write_waits <<'TRACE'
events 1 1 0 0  in 2 100 in 5 100 lock 100 1 0x40 101 0
events 2 1 0 0  in 3 0 in 5 50 lock 50 1 0x80 100 0
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 101 (worker) for 900 ns, which meanwhile spent
  900 ns waiting in g > lock
    lock 0x80, held by thread 100 (app) for 900 ns
      a cycle: that thread is waiting above, so none of these can go on
TEXT
}

@test "a holder whose events do not cover the wait gets no path for that time" {
  write_waits <<TRACE
flight
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 7 0 1  open 3 0 700 wake 900 1 0x40 1 out 3 910
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 101 (worker) for 800 ns, which meanwhile spent
  600 ns unknown, before its events in this trace begin; if its ring was full, raise buffer=
  200 ns running in g
TEXT
  write_waits <<TRACE
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 77) out 2 900
events 2 1 0 0  in 3 0 wake 890 1 0x40 1 out 3 910
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 77 for at most 790 ns
  the trace has no events of that thread; it may be another process's
TEXT
  write_waits <<<"events 1 1 0 0  in 2 100 $(locks 100 900 0x40 0 2) out 2 900"
  assert_reasons <<<'rwlock 0x40, whose holder is not in the trace, for 800 ns'
}

@test "a waiter that is slow to take a released lock is named, but not as its holder" {
  write_waits <<TRACE
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 1 0 0  in 3 0 wake 200 1 0x40 1 out 3 990
events 3 1 0 0  $(locks 50 890 0x40 101) wake 900 1 0x40 1
TRACE
  assert_reasons <<'TEXT'
lock 0x40, released, but the next waiter, thread 102 (janitor), did not go on for 690 ns
lock 0x40, held by thread 101 (worker) for 100 ns, which meanwhile spent
  100 ns running in g
TEXT
  run -0 --separate-stderr sledtrace report --by=lock --format=csv trace.sled
  assert_equal "$(cut -d, -f12 <<<"${lines[1]}")" worker
}

@test "brief readers do not take the blame from a long one" {
  local brief='events 2 1 0 0  in 3 0 wake 300 2 0x40 1 wake 600 2 0x40 1 wake 880 2 0x40 1 out 3 990'
  local writer
  writer="events 1 1 0 0  in 2 100 $(locks 100 900 0x40 0 2) out 2 900"
  write_waits <<<"$writer $brief events 3 1 0 0  in 4 0 wake 900 2 0x40 1 out 4 990"
  assert_reasons <<'TEXT'
rwlock 0x40, in shared use for at most 800 ns; the last to release it was thread 102 (janitor), which meanwhile spent
  800 ns running in h
TEXT
  write_waits <<<"$writer $brief events 3 1 0 0  $(locks 50 110 0x40 0 2) in 4 110 wake 900 2 0x40 1 out 4 990"
  assert_reasons <<'TEXT'
rwlock 0x40, held by thread 102 (janitor) for at most 790 ns, which meanwhile spent
  790 ns running in h
TEXT
  write_waits <<<"$writer $brief"
  assert_reasons <<<'rwlock 0x40, in shared use for at most 780 ns'
}

@test "a holder is not blamed for a waiter that was preempted and never slept" {
  write_waits <<'TRACE'
events 1 1 0 0  in 2 0 in 5 500 lock 500 1 0x40 101 0 off 900 0 395 out 5 900 out 2 900
events 2 1 0 0  in 3 0 out 3 990
TRACE
  assert_reasons <<<'lock 0x40, whose holder is not in the trace, for 400 ns'
}

@test "a condition's waker is followed, and then the holder of its mutex" {
  write_waits <<TRACE
events 1 1 0 0  in 2 100 $(waits 100 900 0xc0 0x40) out 2 900
events 2 1 0 0  in 3 0 $(waits 50 600 0xd0) wake 600 3 0xc0 1 $(naps 600 900) wake 900 1 0x40 1 out 3 900
events 3 1 0 0  in 4 0 wake 600 3 0xd0 $ALL out 4 990
TRACE
  assert_reasons <<'TEXT'
condition variable 0xc0, woken by thread 101 (worker) after 500 ns, which meanwhile spent
  500 ns waiting in g > wait
    condition variable 0xd0, woken by thread 102 (janitor) after 500 ns, which meanwhile spent
      500 ns running in h
lock 0x40, held by thread 101 (worker) for at most 300 ns, which meanwhile spent
  300 ns waiting in g > nap
TEXT
}

@test "of several signals, the one that reached the waiter is chosen, or doubt is stated" {
  local waiter
  waiter="events 1 1 0 0  in 2 100 $(waits 100 900 0xc0) out 2 900"
  local second='events 3 1 0 0  in 4 0 wake 890 3 0xc0 1 out 4 990'
  write_waits <<<"$waiter $second events 2 1 0 0  in 3 0 wake 880 3 0xc0 $ALL out 3 990"
  assert_reasons <<'TEXT'
condition variable 0xc0, woken by thread 101 (worker) after 780 ns, which meanwhile spent
  780 ns running in g
TEXT
  local first='events 2 1 0 0  in 3 0 wake 300 3 0xc0 1 out 3 990'
  write_waits <<<"$waiter $first $second events 4 1 0 0 $(waits 50 310 0xc0)"
  assert_reasons <<'TEXT'
condition variable 0xc0, woken by thread 102 (janitor) after 790 ns, which meanwhile spent
  790 ns running in h
TEXT
  write_waits <<<"$waiter $first $second"
  assert_reasons <<'TEXT'
condition variable 0xc0, probably woken by thread 102 (janitor) after 790 ns, which meanwhile spent
  790 ns running in h
TEXT
}

@test "a wait that timed out, or that nothing is seen to end, has no waker" {
  write_waits <<'TRACE'
events 1 1 0 0  in 2 100 in 6 100 lock 100 3 0xc0 0 0 off 900 800 0 outcome 900 -1 110
  out 6 900 out 2 900
events 2 1 0 0  in 3 0 wake 500 3 0xc0 1 out 3 990
TRACE
  assert_reasons <<<'condition variable 0xc0, timed out with no waker after 800 ns'
  write_waits <<<"events 1 1 0 0  in 2 100 $(waits 100 900 0xc0 0 4) out 2 900"
  assert_reasons <<<'semaphore 0xc0, whose waker is not in the trace, for 800 ns'
  write_waits <<<'events 1 1 0 0  in 2 100 in 6 100 lock 100 5 0xc0 0 0'
  assert_reasons <<<'futex 0xc0, not yet woken after 900 ns'
}

@test "a holder's work in many small functions shows under their caller" {
  local i calls=
  for ((i = 0; i < 8; i++)); do
    calls+=" in $((i + 1)) $((100 + 100 * i)) out $((i + 1)) $((200 + 100 * i))"
  done
  write_waits <<TRACE
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 1 0 0  in 1 0 in 3 10 ${calls// 2 / 9 } wake 900 1 0x40 1 out 3 900 out 1 900
function 9 144 other
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 101 (worker) for 800 ns, which meanwhile spent
  800 ns running in main > g and its callees
TEXT
}

@test "on a terminal, a holder's long path is shortened and keeps its count of calls" {
  need script
  local name=a_function_whose_name_is_so_long_that_no_narrow_terminal_has_room_for_its_path
  write_waits <<TRACE
function 9 144 $name
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 1 0 0  in 9 0 $(naps 100 500) $(naps 500 900) wake 900 1 0x40 1 out 9 900
TRACE
  run -0 script -qec 'stty cols 80; sledtrace slowest f trace.sled' /dev/null </dev/null
  assert_contains "$output" "> nap (2 calls)"
  [[ $output != *$name* ]]
}

@test "paths have bare C++ names, and a holder's leave out what the line above has" {
  write <<TRACE
waits
function 5 80 lock
function 6 96 _ZNSt6thread11_State_implIiE6_M_runEv
function 7 112 _ZN2db4workIiEEvT_
function 8 128 _ZN2db5flushEi
function 9 144 _ZN2db5flushEl
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 1 0 0  in 6 0 in 7 0 in 3 0 in 8 100 out 8 600 in 9 600 wake 900 1 0x40 1 out 9 900
ending 1 1000 0
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 101 (worker) for 800 ns, which meanwhile spent
  500 ns running in … > db::work > g > db::flush
  300 ns running in … > g > db::flush#2
TEXT
  assert_reasons --full-names <<'TEXT'
lock 0x40, held by thread 101 (worker) for 800 ns, which meanwhile spent
  500 ns running in std::thread::_State_impl<int>::_M_run() > void db::work<int>(int) > g > db::flush(int)
  300 ns running in std::thread::_State_impl<int>::_M_run() > void db::work<int>(int) > g > db::flush(long)
TEXT
}

@test "a holder's crumbs of recorded time are not listed" {
  write_waits <<TRACE
flight
events 1 1 0 0  in 2 100 $(locks 100 900 0x40 101) out 2 900
events 2 7 0 1  open 3 0 895 wake 900 1 0x40 1 out 3 910
TRACE
  assert_reasons <<'TEXT'
lock 0x40, held by thread 101 (worker) for 800 ns, which meanwhile spent
  795 ns unknown, before its events in this trace begin; if its ring was full, raise buffer=
TEXT
}

@test "each file and error of a library's calls has its time, and stays text" {
  write_waits <<TRACE
events 1 1 0 0  in 2 0 in 7 0 outcome 600 3 0 /a$(printf '\e')b
  out 7 600 in 7 600 outcome 800 4 5 10.0.0.1:80
  out 7 800 in 7 800 outcome 900 -1 2
  out 7 900 out 2 900
TRACE
  assert_reasons <<'TEXT'
on /a\x1bb (descriptor 3): 600 ns in 1 call
on 10.0.0.1:80 (descriptor 4), failed with EIO: 200 ns in 1 call
failed with ENOENT: 100 ns in 1 call
TEXT
}

@test "a call that was only preempted says so, and where" {
  write_waits <<<'events 1 1 0 0  in 2 0 out 2 50 in 2 50 out 2 100
    in 2 100 in 3 120 off 930 0 800 out 3 930 out 2 950'
  assert_prints slowest --top=1 f trace.sled <<'TEXT'
1. f took 850 ns: 50 ns running, 0 ns waiting, 800 ns preempted
at 0.000000100 s in process 100, thread 100 (app), in trace.sled
a typical call takes 50 ns (the median of 3)
it was slow because it was preempted, not because of its own code: for 800 ns it was ready to run, but had no processor
look for other load on the machine, or a limit on the process's share of it
this is where it was preempted most
excess    self  typical  calls  typical  spent      path
810 ns  810 ns     0 ns      1        0  preempted  f > g
TEXT
}

@test "a call that queued for a processor after a wait still shows that wait" {
  write_waits <<<'events 1 1 0 0  in 2 0 in 7 10 off 900 20 860 outcome 900 5 0 /var/log
    out 7 900 out 2 900'
  run -0 --separate-stderr sledtrace slowest f trace.sled
  assert_contains "${lines[3]}" "it was slow because it was preempted"
  assert_equal "$(sed 1,5d <<<"$output")" "this is where it was preempted most, and where it waited most
  self  calls  spent      path
890 ns      1  preempted  f > sync
    on /var/log (descriptor 5)"
}

@test "preemption does not put a path above the one that did the work" {
  write_waits <<<'events 1 1 0 0  in 2 0 in 3 0 off 510 0 500 out 3 510 in 4 510 out 4 900 out 2 900'
  assert_prints slowest f trace.sled <<'TEXT'
1. f took 900 ns: 400 ns running, 0 ns waiting, 500 ns preempted
at 0.000000000 s in process 100, thread 100 (app), in trace.sled
no other whole call to compare it with, so this is where all its time went
it was slow mostly because it was preempted: for 500 ns it was ready to run, but had no processor
these paths are ranked without that time
  self  calls  spent      path
390 ns      1  running    f > h
510 ns      1  preempted  f > g
TEXT
}

@test "where every call is slow, the paths show all of its time" {
  write_waits <<<"events 1 1 0 0  in 2 0 $(naps 0 300) out 2 300  in 2 300 $(naps 300 600) out 2 600
    in 2 600 $(naps 600 890) out 2 910"
  assert_prints slowest --top=1 f trace.sled <<'TEXT'
1. f took 310 ns: 20 ns running, 290 ns waiting, 0 ns preempted
at 0.000000600 s in process 100, thread 100 (app), in trace.sled
a typical call takes 300 ns (the median of 3), which is not much less, so this is where all its time went
excess    self  typical  calls  typical  spent    path
  0 ns  290 ns   300 ns      1        1  waiting  f > nap
 20 ns   20 ns     0 ns      1        1  running  f
TEXT
}

@test "snapshots name the function, and a call is explained once, from the earliest that has it" {
  local waiter
  waiter="events 1 1 0 0  in 3 0 out 3 90 in 2 100 $(locks 100 500 0x40 101) out 2 500"
  write_waits snap2 <<<"flight $waiter events 2 1 0 0 in 4 0 wake 500 1 0x40 1 trigger 1 1 2 100 500"
  write_waits snap10 <<<"flight $waiter events 2 9 0 1 open 4 0 800 trigger 2 0 0 0 900"
  run -0 --separate-stderr sledtrace slowest snap10 snap2
  assert_equal "$(sed '1d; 3,5d' <<<"$output")" "at 0.000000100 s in process 100, thread 100 (app), in snap2
    lock 0x40, held by thread 101 (worker) for 400 ns, which meanwhile spent
      400 ns running in h"
  run -2 sledtrace slowest snap10
}

@test "report --by=lock ranks contention above waits to be woken" {
  write_waits <<TRACE
events 1 1 0 0  in 2 0 $(locks 100 400 0x40 101) $(locks 500 510 0x80 101) out 2 600
events 2 1 0 0  in 3 0 wake 150 1 0x40 1 wake 510 1 0x80 1 $(waits 520 990 0xc0) out 3 990
events 3 1 0 0  in 4 0 $(locks 90 150 0x40 101) wake 400 1 0x40 1 wake 980 3 0xc0 1 out 4 990
TRACE
  assert_prints report --by=lock trace.sled <<'TEXT'
kind   waits   total     max  main waiter  main holder    lock  caller
mutex      2  360 ns  300 ns  100 (app)    102 (janitor)  0x40  f
mutex      1   10 ns   10 ns  100 (app)    101 (worker)   0x80  f

Waits to be woken, which may be threads with nothing to do:
kind       waits   total     max  main waiter   main waker     lock  caller
condition      1  470 ns  470 ns  101 (worker)  102 (janitor)  0xc0  g
TEXT
  assert_prints report --by=lock --format=csv --thread=app --top=1 trace.sled <<'CSV'
lock,kind,waits,total_ns,max_ns,pid,address,waiter_tid,waiter,waiter_ns,holder_tid,holder,holder_ns,caller,marks
0x40,mutex,1,300,300,100,0x40,100,app,300,102,janitor,250,f,
CSV
  need jq
  run -0 --separate-stderr sledtrace report --by=lock --format=json --sort=waits trace.sled
  assert_equal "$(jq -c 'map([.lock, .holder_tid])' <<<"$output")" '[["0x40",102],["0x80",101],["0xc0",102]]'
}

@test "report --by=lock says what it needs" {
  write <<<'events 1 1 0 0  in 2 0 out 2 10  ending 1 20 0'
  run -1 sledtrace report --by=lock trace.sled
  assert_contains "$output" "for --by=lock, record with waits=1"
  run -2 sledtrace report --by=lock,thread trace.sled
  run -2 sledtrace report --by=lock --sort=self trace.sled
  write_waits <<<'events 1 1 0 0  in 2 0 out 2 10'
  assert_prints report --by=lock trace.sled <<<'No wait for a mutex or a rwlock was recorded.'
}
