# Written traces that have waits.

# write_with_waits [FILE] <<SCRIPT: as write, with fdatasync and pthread_mutex_lock as functions 5 and 6.
write_with_waits() {
  {
    printf '%s\n' waits 'function 5 80 fdatasync' 'function 6 96 pthread_mutex_lock'
    cat
  } | write "$@"
}

# f waits for a file from 170 to 520 and for a processor until 540, is preempted from 600 to 700,
# and then waits for a mutex until 800.
write_request() {
  write_with_waits trace.sled <<TRACE
events 1 1 0 0  in 1 0 in 2 100 in 5 150 off 540 350 20 outcome 545 7 5 /a "b"$(printf '\033')</script>
  out 5 550 off 700 0 100 in 6 700 lock 700 1 0x4040 101 0 off 800 100 0 out 6 800 out 2 800 out 1 900
ending 1 900 0
TRACE
}
