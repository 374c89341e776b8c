/* An optional copy of recorder/append.c's commonest cases, which must give the same events. Anything
   unusual goes there, with nothing changed that it would not change itself. */
#include "common/abi/x86_64.h"
#include "recorder/probes.h"
#include "session/fastpath.h"

#include "recorder.inc"
#include "recorder_chains.inc"

/* The pages that recorder/routes.c writes to hold nothing else. */
    .text
    .p2align 12
    .section .rodata.hot_uses, "a"
    .p2align 2
    .globl hot_uses
    .hidden hot_uses
hot_uses:

.macro BEGIN name, pushed
    FUNCTION \name, \pushed
    SAVE
.L\name\()_again:
    READ_CURSOR
.endm

.macro ENTRY name, clock
    BEGIN \name, ENTRY_PUSHED
    WITH_HOT cmp, HOT_LIMIT, %edx
    jae .L\name\()_at_limit
    FIND_SLOT
    CHECK_EXPECTS_ENTRY .L\name\()_not_below
    mov TAG, %eax
.L\name\()_push:
    WRITE_FRAME
    READ_\clock
    CHECK_KEY
    MAKE_EVENT
    COMMIT step_in(%rip)
    DONE ENTRY_PUSHED
    LOOK_OUT
.L\name\()_at_limit:
    CHECK_HIDDEN
    FIND_SLOT
    CHECK_EXPECTS_ENTRY
    DONE ENTRY_PUSHED
.L\name\()_not_below:
    ENTER_AFTER_JUMP \clock, .L\name\()_push, .L\name\()_again
9:  GIVE_UP recorder_c_entry
    END \name
.endm

.macro EXIT name, clock, pushed, sp, otherwise
    BEGIN \name, \pushed
    FIND_SLOT
    COMPARE_SP rdx, \sp
    jne .L\name\()_elsewhere
    COMPARE_TAG rdx, FRAME_SLOW_EXIT
    jnz .L\name\()_flagged
    READ_\clock
    CHECK_KEY
.L\name\()_timed:
    MAKE_EVENT
    COMMIT step_out(%rip)
    DONE \pushed
    LOOK_OUT
.L\name\()_elsewhere:
    ja .L\name\()_above
    CHECK_HIDDEN
    CHECK_FLOOR
    CHECK_BELOW rdx, \sp
    DONE \pushed
.L\name\()_flagged:
    RETURN_FROM_CHAIN \clock, \pushed
.L\name\()_above:
    CHECK_PLAIN FRAME_SIZE(%rdx)
    LAPSE \clock, \sp, .L\name\()_again, .L\name\()_timed
9:  GIVE_UP \otherwise
    END \name
.endm

/* Not for a session with `under` or `depth`. */
.macro TAIL name, clock
    BEGIN \name, EXIT_PUSHED
    FIND_SLOT
    COMPARE_SP rdx, EXIT_SP
    ja .L\name\()_above
    NOTE_JUMP \name
    READ_\clock
    CHECK_KEY
    MAKE_EVENT
    xor tail_to_jump(%rip), %rdx
    COMMIT $1
    DONE EXIT_PUSHED
    LOOK_OUT
    NOTE_OTHER_JUMP \name
.L\name\()_above:
    CHECK_PLAIN FRAME_SIZE(%rdx)
    LAPSE \clock, EXIT_SP, .L\name\()_again
9:  GIVE_UP recorder_c_exit
    END \name
.endm

.macro LANDING name
    BEGIN \name, LANDING_PUSHED
    FIND_SLOT
    CHECK_FLOOR
    CHECK_BELOW rdx, LANDING_SP
    DONE LANDING_PUSHED
9:  GIVE_UP recorder_c_landing
    END \name
.endm

    .section .rodata
    .p2align 3
tail_to_jump:
    .quad KIND(SLED_EVENT_TAIL ^ SLED_EVENT_JUMP) << 32

.irp clock, counter, monotonic
    ENTRY recorder_\clock\()_entry, \clock
    EXIT recorder_\clock\()_return, \clock, RETURN_PUSHED, RETURN_SP, recorder_c_return
    TAIL recorder_\clock\()_tail, \clock
    EXIT recorder_\clock\()_exit, \clock, EXIT_PUSHED, EXIT_SP, recorder_c_exit
    LANDING recorder_\clock\()_landing
.endr

#include "recorder_probed.inc"

TRAMPOLINES recorder_counter_trampolines, recorder_counter, recorder_counter, recorder_counter, recorder_probed, recorder_trap
TRAMPOLINES recorder_monotonic_trampolines, recorder_monotonic, recorder_monotonic, recorder_monotonic, recorder_c_probed, recorder_trap

/* As rdtsc, but CLOCK_MONOTONIC. */
FUNCTION read_monotonic
    SAVE_GENERAL 0
    call clock_monotonic
    mov %eax, -8(%rbp)
    movl $0, -4(%rbp)
    shr $32, %rax
    mov %rax, -24(%rbp)
    RESTORE_GENERAL
    ret
END read_monotonic

    .p2align 12
    .section .rodata.hot_uses, "a"
    .long 0, 0
