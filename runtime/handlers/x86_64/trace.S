/* The recorder's fast path. It makes the tests of stack_expects, and appends as record/log.h says.
   Anything unusual goes to trace_slow_path with nothing changed but a frame above the top.

   %rcx  struct hot, from %fs     %rsi  the hint       %r8  the top frame
   %rdx  the event                %rdi  its slot       %rax  scratch, then what an empty slot holds

   These are saved in the red zone: at a sled, nothing below %rsp is live. */
#include "assembly.inc"
#include "format/event.h"
#include "handlers/hot.h"

#define TAG_MATCH (0x80000000 | SLED_EVENT_VALUE_MASK)
#define SAVED_TIME -56

.macro SAVE
    mov %rax, -8(%rsp)
    mov %rcx, -16(%rsp)
    mov %rdx, -24(%rsp)
    mov %rsi, -32(%rsp)
    mov %rdi, -40(%rsp)
    mov %r8, -48(%rsp)
    mov hot@gottpoff(%rip), %rcx
.endm

.macro RESTORE
    mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
    mov -24(%rsp), %rdx
    mov -32(%rsp), %rsi
    mov -40(%rsp), %rdi
    mov -48(%rsp), %r8
.endm

.macro READ_counter
    rdtsc
.endm

.macro READ_monotonic
    sub $64, %rsp
    .cfi_adjust_cfa_offset 64
    call read_monotonic
    add $64, %rsp
    .cfi_adjust_cfa_offset -64
.endm

/* Leaves the time in %edx:%eax, and %edi free. The hint is read before the clock, so a handler that
   comes in between makes the append fail, and times never go backwards. */
.macro READ_TIME clock
    mov %fs:HOT_HINT(%rcx), %rsi
    READ_\clock
    mov %fs:HOT_KEY(%rcx), %edi
    xor %edx, %edi
    cmp process(%rip), %edi
    jne 9f
.endm

/* A stale hint may point anywhere, so the frame is not touched until the slot is found empty. */
.macro FIND_SLOT
    add %fs:HOT_FRAMES(%rcx), %r8
    movzwl %si, %edi
    shl $3, %edi
    add %fs:HOT_EVENTS(%rcx), %rdi
    mov %esi, %eax
    and $0xffff0000, %eax
    cmp %rax, (%rdi)
    jne 9f
.endm

.macro COMMIT frames
    cmpxchg %rdx, (%rdi)
    jne 9f
    movabs $(\frames * FRAME_SIZE << 32) + 1, %rax
    add %rax, %rsi
    mov %rsi, %fs:HOT_HINT(%rcx)
.endm

.macro FINISH pushed, slow
    RESTORE
    .cfi_remember_state
    RETURN_PAST \pushed
    .cfi_restore_state
9:  RESTORE
    jmp \slow
.endm

/* Checks that `sp` is below the top frame's own variables, and on the same stack. */
.macro CHECK_BELOW_TOP sp
    lea \sp(%rsp), %rax
    cmp %fs:HOT_FLOOR(%rcx), %rax
    jb 9f
    mov FRAME_GAP(%r8), %eax
    lea \sp(%rsp, %rax), %rax
    cmp FRAME_SP(%r8), %rax
    ja 9f
.endm

.macro ENTRY clock
    FUNCTION trace_\clock\()_entry, ENTRY_PUSHED
    SAVE
    READ_TIME \clock
    mov %edx, SAVED_TIME(%rsp)
    mov (%rsp), %edx
    shl $32, %rdx
    or %rax, %rdx
    mov %rsi, %r8
    shr $32, %r8
    cmp %fs:HOT_LIMIT(%rcx), %r8d
    jae 9f
    FIND_SLOT
    CHECK_BELOW_TOP ENTRY_SP
    mov FRAME_SP(%r8), %rax
    mov (%rax), %rax
    cmp FRAME_RETURN_ADDRESS(%r8), %rax
    jne 9f
    lea ENTRY_SP(%rsp), %rax
    mov %rax, FRAME_SIZE+FRAME_SP(%r8)
    mov (%rax), %rax
    mov %rax, FRAME_SIZE+FRAME_RETURN_ADDRESS(%r8)
    mov %edx, FRAME_SIZE+FRAME_STAMP(%r8)
    mov SAVED_TIME(%rsp), %eax
    mov %eax, FRAME_SIZE+FRAME_STAMP+4(%r8)
    mov (%rsp), %eax
    mov %eax, FRAME_SIZE+FRAME_TAG(%r8)
    mov 8(%rsp), %eax
    mov %eax, FRAME_SIZE+FRAME_GAP(%r8)
    mov %esi, %eax
    and $0xffff0000, %eax
    COMMIT 1
    FINISH ENTRY_PUSHED, trace_slow_entry
    END trace_\clock\()_entry
.endm

.macro CHECK_TOP_FUNCTION
    mov (%rsp), %ecx
    xor FRAME_TAG(%r8), %ecx
    test $TAG_MATCH, %ecx
    jnz 9f
.endm

.macro EXIT clock, route, pushed, sp
    FUNCTION trace_\clock\()_\route, \pushed
    SAVE
    READ_TIME \clock
    mov (%rsp), %edx
    shl $32, %rdx
    or %rax, %rdx
    mov %rsi, %r8
    shr $32, %r8
    FIND_SLOT
    CHECK_TOP_FUNCTION
    lea \sp(%rsp), %rcx
    cmp FRAME_SP(%r8), %rcx
    jne 9f
    mov hot@gottpoff(%rip), %rcx
    COMMIT -1
    FINISH \pushed, trace_slow_\route
    END trace_\clock\()_\route
.endm

.macro LANDING clock
    FUNCTION trace_\clock\()_landing, LANDING_PUSHED
    SAVE
    READ_TIME \clock
    mov %rsi, %r8
    shr $32, %r8
    FIND_SLOT
    CHECK_BELOW_TOP LANDING_SP
    CHECK_TOP_FUNCTION
    FINISH LANDING_PUSHED, trace_slow_landing
    END trace_\clock\()_landing
.endm

.irp clock, counter, monotonic
    ENTRY \clock
    EXIT \clock, return, RETURN_PUSHED, RETURN_SP
    EXIT \clock, exit, EXIT_PUSHED, EXIT_SP
    LANDING \clock
    TRAMPOLINES trace_\clock\()_trampolines, trace_\clock, trace_\clock
.endr

ROUTES trace_slow, CALL_GENERAL, trace_slow_path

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
