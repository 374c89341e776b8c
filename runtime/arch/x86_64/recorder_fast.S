/* An optional copy of recorder/append.c's commonest cases, which must give the same events. Anything
   unusual goes there, with nothing changed but the frame above the top.

   %rcx  struct hot, from %fs     %rsi  the cursor     %rdi  the slot
   %rdx  the top frame, then the event               %rax  scratch */
#include "assembly.inc"
#include "common/abi/event.h"
#include "recorder/probes.h"
#include "session/fastpath.h"

#define SAVED 40
#define TAG SAVED(%rsp)
#define PUSHED_FRAME_SIZE SAVED+8(%rsp)

.macro BEGIN
    .irp register, rax, rcx, rdx, rsi, rdi
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov hot@gottpoff(%rip), %rcx
    mov %fs:HOT_CURSOR(%rcx), %rsi
    mov %fs:HOT_CURSOR+4(%rcx), %edx      /* if a handler comes between, the slot will be taken */
.endm

.macro RESTORE
    .irp register, rdi, rsi, rdx, rcx, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
.endm

.macro DONE pushed
    .cfi_remember_state
    RESTORE
    RETURN_PAST \pushed
    .cfi_restore_state
.endm

.macro FINISH pushed, otherwise
    DONE \pushed
9:  RESTORE
    jmp \otherwise
.endm

/* A stale cursor may name any frame, so none is touched until the slot is found empty. */
.macro FIND_SLOT
    add %fs:HOT_FRAMES(%rcx), %rdx
    mov %fs:HOT_EVENTS(%rcx), %rdi
    movzwl %si, %eax
    lea (%rdi, %rax, 8), %rdi
    cmp %esi, (%rdi)
    jne 9f
.endm

/* Checks that `sp` is below the top frame's own variables, and on the same stack. */
.macro CHECK_BELOW_TOP sp
    cmp %fs:HOT_FLOOR(%rcx), %rsp
    jb 9f
    mov FRAME_SIZE(%rdx), %eax
    lea SAVED+\sp(%rsp, %rax), %rax
    cmp FRAME_SP(%rdx), %rax
    ja 9f
.endm

.macro CHECK_TOP_INTACT
    mov FRAME_SP(%rdx), %rax
    mov (%rax), %rax
    cmp FRAME_RETURN_ADDRESS(%rdx), %rax
    jne 9f
.endm

/* Checks that `under` or `depth` leave out every call below the top frame. */
.macro CHECK_HIDDEN
    mov %rsi, %rax
    shr $32, %rax
    cmp %fs:HOT_HIDDEN(%rcx), %eax
    jb 9f
.endm

.macro READ_counter
    rdtsc
.endm

.macro READ_monotonic
    call read_monotonic
.endm

/* Takes the time in %edx and %eax, and leaves the low half. LOOK_OUT holds the rest, out of line. */
.macro CHECK_KEY
    xor %fs:HOT_KEY(%rcx), %edx
    cmp process(%rip), %edx
    jne 7f
6:
.endm

/* As lookout_is_clear, for a thread whose key is spoilt only by HOT_WATCHED. */
.macro LOOK_OUT
7:  xor $HOT_WATCHED, %edx
    cmp process(%rip), %edx
    jne 9f
    mov %fs:HOT_THREAD(%rcx), %rdx
    mov LOOKOUT_HEAD(%rdx), %rcx
    jrcxz 5f
    mov (%rcx), %ecx
    cmp LOOKOUT_SEEN(%rdx), %ecx
    mov hot@gottpoff(%rip), %rcx
    je 6b
    jmp 9f
5:  cmp LOOKOUT_DEADLINE(%rdx), %eax
    ja 9f
    cmp LOOKOUT_DUE(%rdx), %eax
    ja 9f
    mov LOOKOUT_GAP(%rdx), %ecx
    add %eax, %ecx
    mov %ecx, LOOKOUT_DEADLINE(%rdx)
    mov hot@gottpoff(%rip), %rcx
    jmp 6b
.endm

/* A handler that came after the cursor was read has taken the slot, so times never go backwards. */
.macro COMMIT step
    mov TAG, %edx
    shl $32, %rdx
    or %rax, %rdx
    mov %esi, %eax
    cmpxchg %rdx, (%rdi)
    jne 9f
    add \step(%rip), %rsi
    mov %rsi, %fs:HOT_CURSOR(%rcx)
.endm

.macro APPEND clock, step
    READ_\clock
    CHECK_KEY
    COMMIT \step
.endm

.macro WRITE_FRAME
    lea SAVED+ENTRY_SP(%rsp), %rax
    mov %rax, FRAME_STRIDE+FRAME_SP(%rdx)
    mov (%rax), %rax
    mov %rax, FRAME_STRIDE+FRAME_RETURN_ADDRESS(%rdx)
    mov TAG, %eax
    mov %eax, FRAME_STRIDE+FRAME_TAG(%rdx)
    mov PUSHED_FRAME_SIZE, %eax
    mov %eax, FRAME_STRIDE+FRAME_SIZE(%rdx)
.endm

/* As frame_expects_exit. */
.macro CHECK_IS_TOP sp, otherwise
    lea SAVED+\sp(%rsp), %rax
    cmp FRAME_SP(%rdx), %rax
    jne \otherwise
    mov TAG, %eax
    xor FRAME_TAG(%rdx), %eax
    test $0x80000000 | SLED_EVENT_VALUE_MASK, %eax
    jnz \otherwise
.endm

    .section .rodata
    .p2align 3
step_in:
    .quad 1 + (FRAME_STRIDE << 32)
step_out:
    .quad 1 - (FRAME_STRIDE << 32)

.macro ENTRY clock
    FUNCTION recorder_\clock\()_entry, ENTRY_PUSHED
    BEGIN
    cmp %fs:HOT_LIMIT(%rcx), %edx
    jae 8f
    FIND_SLOT
    CHECK_BELOW_TOP ENTRY_SP
    CHECK_TOP_INTACT
    WRITE_FRAME
    APPEND \clock, step_in
    DONE ENTRY_PUSHED
    LOOK_OUT
8:  CHECK_HIDDEN
    FIND_SLOT
    CHECK_BELOW_TOP ENTRY_SP
    CHECK_TOP_INTACT
    FINISH ENTRY_PUSHED, recorder_c_entry
    END recorder_\clock\()_entry
.endm

.macro EXIT clock, route, pushed, sp
    FUNCTION recorder_\clock\()_\route, \pushed
    BEGIN
    FIND_SLOT
    CHECK_IS_TOP \sp, 8f
    APPEND \clock, step_out
    DONE \pushed
    LOOK_OUT
8:  CHECK_HIDDEN
    CHECK_BELOW_TOP \sp
    FINISH \pushed, recorder_c_\route
    END recorder_\clock\()_\route
.endm

.macro LANDING clock
    FUNCTION recorder_\clock\()_landing, LANDING_PUSHED
    BEGIN
    FIND_SLOT
    CHECK_BELOW_TOP LANDING_SP
    FINISH LANDING_PUSHED, recorder_c_landing
    END recorder_\clock\()_landing
.endm

.irp clock, counter, monotonic
    ENTRY \clock
    EXIT \clock, return, RETURN_PUSHED, RETURN_SP
    EXIT \clock, exit, EXIT_PUSHED, EXIT_SP
    LANDING \clock
    .set recorder_\clock\()_tail, recorder_c_exit
.endr

#include "recorder_probed.inc"

TRAMPOLINES recorder_counter_trampolines, recorder_counter, recorder_counter, recorder_counter, recorder_probed, recorder_trap
TRAMPOLINES recorder_monotonic_trampolines, recorder_monotonic, recorder_monotonic, recorder_monotonic, recorder_c, recorder_trap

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
