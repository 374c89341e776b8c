/* recorder_fast.S's routes for a function that an option names, when the clock is the counter. An
   entry also stamps its frame and records its argument. An exit goes to C if it may be slow.

   %r8  the probe, then the argument      %r9  the frame, then the time
   Those two are kept in the red zone. */

.macro BEGIN_PROBED
    SAVE
    READ_CURSOR
    mov %r8, -8(%rsp)
    mov %r9, -16(%rsp)
.endm

.macro RESTORE_PROBED
    mov -8(%rsp), %r8
    mov -16(%rsp), %r9
.endm

.macro LOAD_PROBE field
    mov TAG, %eax
    and $SLED_EVENT_VALUE_MASK, %eax
    shr $PROBE_PAGE_BITS, %eax
    lea probe_pages(%rip), %r8
    mov (%r8, %rax, 8), %r8
    mov TAG, %eax
    and $(1 << PROBE_PAGE_BITS) - 1, %eax
    mov \field(%r8, %rax, 8), %r8d
.endm

/* Reads and checks the time, and stamps the frame above %rdx. */
.macro READ_AND_STAMP
    mov %rdx, %r9
    rdtsc
    mov %eax, FRAME_STRIDE+FRAME_STAMP(%r9)
    mov %edx, FRAME_STRIDE+FRAME_STAMP+4(%r9)
    CHECK_KEY
.endm

/* As log_claim, for two words. */
.macro MAKE_CLAIM low, whole
    mov %esi, %\low
    not %\low
    bts $33, %\whole
.endm

.macro IF_ARGUMENT_IN number, place
    cmp $PROBE_REGISTER + \number, %eax
    cmove \place, %r8
    je .Lhas_argument
.endm

    .section .rodata
    .p2align 3
step_in_past_argument:
    .quad 3 + (FRAME_STRIDE << 32)
argument_head:
    .quad PROBE_ARGUMENT_TAG << 32

FUNCTION recorder_probed_entry, ENTRY_PUSHED
    BEGIN_PROBED
    WITH_HOT cmp, HOT_LIMIT, %edx
    jae 9f
    FIND_SLOT
    CHECK_EXPECTS_ENTRY
    mov TAG, %eax
    WRITE_FRAME
    LOAD_PROBE PROBE_AT_ENTRY
    cmp $PROBE_REGISTER + 5, %r8d
    jne .Lnot_in_rdi
    mov %rdi, %r8
.Lhas_argument:
    CHECK_SPACE
    READ_AND_STAMP
    /* As one event of three words, whose head is the ENTRY: see recorder/log/log.h. */
    mov %eax, %r9d
    MAKE_CLAIM edx, rdx
    mov %esi, %eax
    cmpxchg %rdx, (%rcx)
    jne 9f
    mov argument_head(%rip), %rdx
    or %r9, %rdx
    lea 1(%rsi), %eax
    cmpxchg %rdx, 8(%rcx)
    jne 9f
    lea 2(%rsi), %eax
    cmpxchg %r8, 16(%rcx)
    jne 9f
    mov TAG, %edx
    shl $32, %rdx
    or %r9, %rdx
    MAKE_CLAIM eax, rax
    cmpxchg %rdx, (%rcx)
    jne 9f
    MOVE_CURSOR step_in_past_argument(%rip)
    RESTORE_PROBED
    DONE ENTRY_PUSHED
    LOOK_OUT
.Lnot_in_rdi:
    cmp $PROBE_NO_ARGUMENT, %r8d
    jne .Lin_another
    READ_AND_STAMP
    MAKE_EVENT
    COMMIT step_in(%rip)
    RESTORE_PROBED
    DONE ENTRY_PUSHED
    LOOK_OUT
.Lin_another:
    mov %r8d, %eax
    IF_ARGUMENT_IN 4, SAVED_RSI
    IF_ARGUMENT_IN 1, SAVED_RDX
    IF_ARGUMENT_IN 2, SAVED_RCX
    IF_ARGUMENT_IN 8, -8(%rsp)
    IF_ARGUMENT_IN 9, -16(%rsp)
9:  RESTORE_PROBED
    GIVE_UP recorder_c_probed_entry
END recorder_probed_entry

.macro PROBED_EXIT route, pushed, sp
    FUNCTION recorder_probed_\route, \pushed
    BEGIN_PROBED
    FIND_SLOT
    COMPARE_SP rdx, \sp
    jne 9f
    COMPARE_TAG rdx, FRAME_SLOW_EXIT
    jnz 9f
    LOAD_PROBE PROBE_QUICK_TICKS
    mov %rdx, %r9
    rdtsc
    cmp FRAME_STAMP+4(%r9), %edx
    jne 9f
    mov FRAME_STAMP(%r9), %r9d
    neg %r9d
    add %eax, %r9d
    cmp %r8d, %r9d
    jae 9f
    CHECK_KEY
    MAKE_EVENT
    COMMIT step_out(%rip)
    RESTORE_PROBED
    DONE \pushed
    LOOK_OUT
9:  RESTORE_PROBED
    GIVE_UP recorder_c_\route
    END recorder_probed_\route
.endm

PROBED_EXIT return, RETURN_PUSHED, RETURN_SP
PROBED_EXIT exit, EXIT_PUSHED, EXIT_SP
/* A landing may mark the end of a coroutine. */
.set recorder_probed_landing, recorder_c_landing
.set recorder_probed_tail, recorder_c_exit
