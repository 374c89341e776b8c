# Real libraries' ITT clients: Sled's collector sees what an independent one does.
# These libraries are installed only for this machine.
# bats file_tags=native

load ../../support/shell/sled
load collector

LIBOMP=/usr/lib/llvm-14/lib/libomp.so
export OMP_NUM_THREADS=2

setup_file() {
  compile "$BATS_FILE_TMPDIR/text.so" support/collectors/text_collector.c -shared -fPIC -Wl,-z,nodelete
}

# assert_seen_alike OUTPUT: ./app prints that under each collector, and both see the same calls.
assert_seen_alike() {
  assert_equal "$(TEXT_OUTPUT=seen INTEL_LIBITTNOTIFY64=$BATS_FILE_TMPDIR/text.so ./app)" "$1"
  assert_equal "$(into_collector ./app)" "$1"
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(annotations kind domain name | sort)" "$(awk -F '\t' '
    $1 == "task" { print "task_begin", $2, $3; print "task_end", $2, $3 }
    $1 == "frame" { print "frame", $2, $2 }
    $1 == "metadata" { print "metadata", $2, $3 }' seen | sort)"
}

@test "TBB's parallel_for is a task" {
  need /usr/include/oneapi/tbb.h
  compile app runtime/itt/tbb.cc -O0 -ltbb
  assert_seen_alike 2016
  assert_call_paths <<<'tbb_parallel_for 1'
}

@test "oneDNN's primitives are tasks, inside the function that ran them" {
  need /usr/include/dnnl.h
  compile app runtime/itt/dnnl.c -ldnnl
  assert_seen_alike '0.50 0.50'
  build runtime/itt/dnnl.c -ldnnl
  OMP_NUM_THREADS=1 sledtrace record only=main,execute -- ./app
  assert_call_paths app.sled <<'PATHS'
main 1
main;execute 2
main;execute;eltwise 3
main;execute;softmax_v2 1
PATHS
}

@test "libomp's regions are frames, and its threads have names" {
  need "$LIBOMP"
  compile app.o runtime/itt/openmp.c -fopenmp -c
  compile app app.o "$LIBOMP"
  assert_seen_alike 135
  assert_equal "$(annotations kind name | grep -c '^frame .*parallel:2@')" 3
  assert_equal "$(thread_names | sort)" "$(sed -n 's/^thread\t//p' seen | sort)"
}
