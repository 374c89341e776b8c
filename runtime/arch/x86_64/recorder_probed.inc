/* recorder_fast.S's routes for a function that an option names, when the clock is the counter. An
   entry also stamps its frame and records its argument, or values that are whole registers. An exit
   goes to C if it may be slow, or has results that are not just %rax.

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

/* Leaves it at (%r8, %rax, 8). */
.macro FIND_PROBE
    mov TAG, %eax
    and $SLED_EVENT_VALUE_MASK, %eax
    shr $PROBE_PAGE_BITS, %eax
    lea probe_pages(%rip), %r8
    mov (%r8, %rax, 8), %r8
    mov TAG, %eax
    and $(1 << PROBE_PAGE_BITS) - 1, %eax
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

/* Commits three words as one event: see recorder/log/log.h. The first two are TIMED_WORDs, with the
   time in %eax, and the third is %r8; but if `timed_last`, the last two change places. */
.macro COMMIT_THREE first, second, step, timed_last=0
    mov %eax, %r9d
    MAKE_CLAIM edx, rdx
    mov %esi, %eax
    cmpxchg %rdx, (%rcx)
    jne 9f
    TIMED_WORD \second
    lea 1+\timed_last(%rsi), %eax
    cmpxchg %rdx, 8+8*\timed_last(%rcx)
    jne 9f
    lea 2-\timed_last(%rsi), %eax
    cmpxchg %r8, 16-8*\timed_last(%rcx)
    jne 9f
    TIMED_WORD \first
    MAKE_CLAIM eax, rax
    cmpxchg %rdx, (%rcx)
    jne 9f
    MOVE_CURSOR \step(%rip)
.endm

/* Into %rdx, with the time in %r9. `head` names a word, or is `hit` for the hit's tag. */
.macro TIMED_WORD head
    .ifc \head, hit
    mov TAG, %edx
    shl $32, %rdx
    .else
    mov \head(%rip), %rdx
    .endif
    or %r9, %rdx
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
step_out_past_result:
    .quad 3 - (FRAME_STRIDE << 32)
results_head:
    .quad PROBE_RESULTS_TAG << 32

/* The rest of an entry with %edi values, whose places are in %r8d. They go first to the frame's
   block, %r10, which a signal handler can change only by taking the slot too. %r11 counts. An
   `argument` waits there too, after them. */
.macro ENTER_WITH_VALUES argument
    mov %r10, -32(%rsp)
    mov %r11, -40(%rsp)
    mov FRAME_STRIDE+FRAME_VALUES(%rdx), %r10
    test %r10, %r10
    jz 8f
    /* Only the last slot of a buffer is 0. */
    cmpl $0, 8(%rcx)
    je 8f
    .if \argument
    cmpl $0, 16(%rcx)
    je 8f
    .endif
    xor %r11d, %r11d
1:  cmpl $0, 16+8*\argument(%rcx, %r11, 8)
    je 8f
    mov %r8d, %eax
    shr $4, %r8d
    and $15, %eax
    mov -24(%rsp, %rax, 8), %rax
    mov %rax, KEPT_WORDS(%r10, %r11, 8)
    inc %r11d
    cmp %edi, %r11d
    .if \argument
    jbe 1b
    .else
    jb 1b
    .endif
    mov TAG, %r8d
    and $SLED_EVENT_VALUE_MASK, %r8d
    mov %r8d, KEPT_FUNCTION(%r10)
    mov %di, KEPT_COUNT(%r10)
    add $1+\argument, %r11d
    shl $32, %r11
    mov %esi, %r8d
    not %r8d
    or %r11, %r8                    /* as log_claim */
    mov %rdx, %r9
    rdtsc
    mov %eax, FRAME_STRIDE+FRAME_STAMP(%r9)
    mov %edx, FRAME_STRIDE+FRAME_STAMP+4(%r9)
    mov %eax, KEPT_STAMP(%r10)
    mov %edx, KEPT_STAMP+4(%r10)
    CHECK_KEY
    mov %eax, %r9d
    mov %esi, %eax
    cmpxchg %r8, (%rcx)
    jne 8f
    .if \argument
    TIMED_WORD argument_head
    lea 1(%rsi), %eax
    cmpxchg %rdx, 8(%rcx)
    jne 8f
    mov KEPT_WORDS(%r10, %rdi, 8), %rdx
    lea 2(%rsi), %eax
    cmpxchg %rdx, 16(%rcx)
    jne 8f
    .endif
    lea PROBE_VALUES_TAG - (1 << 32)(%rdi), %edx
    shl $32, %rdx
    or %r9, %rdx
    lea 1+2*\argument(%rsi), %eax
    cmpxchg %rdx, 8+16*\argument(%rcx)
    jne 8f
    xor %r11d, %r11d
2:  mov KEPT_WORDS(%r10, %r11, 8), %rdx
    lea 2+2*\argument(%rsi, %r11), %eax
    cmpxchg %rdx, 16+16*\argument(%rcx, %r11, 8)
    jne 8f
    inc %r11d
    cmp %edi, %r11d
    jb 2b
    TIMED_WORD hit
    mov %r8, %rax
    cmpxchg %rdx, (%rcx)
    jne 8f
    lea 1+2*\argument(%rsi, %rdi), %rsi
    MOVE_CURSOR step_in(%rip)
    RESTORE_VALUED
    RESTORE_PROBED
    DONE ENTRY_PUSHED
    LOOK_OUT 8f
8:  RESTORE_VALUED
.endm

.macro RESTORE_VALUED
    mov -24(%rsp), %rdi
    mov -32(%rsp), %r10
    mov -40(%rsp), %r11
.endm

FUNCTION recorder_probed_entry, ENTRY_PUSHED
    BEGIN_PROBED
    WITH_HOT cmp, HOT_LIMIT, %edx
    jae 9f
    FIND_SLOT
    CHECK_EXPECTS_ENTRY
    mov TAG, %eax
    WRITE_FRAME
    FIND_PROBE
    mov PROBE_AT_ENTRY(%r8, %rax, 8), %r8d
    cmp $PROBE_REGISTER + 5, %r8d
    jne .Lnot_in_rdi
    mov %rdi, %r8
.Lhas_argument:
    CHECK_SPACE
    READ_AND_STAMP
    COMMIT_THREE hit, argument_head, step_in_past_argument
    RESTORE_PROBED
    DONE ENTRY_PUSHED
    LOOK_OUT
.Lnot_in_rdi:
    cmp $PROBE_NO_ARGUMENT, %r8d
    jne .Lin_another
.Lhas_nothing:
    READ_AND_STAMP
    MAKE_EVENT
    COMMIT step_in(%rip)
    RESTORE_PROBED
    DONE ENTRY_PUSHED
    LOOK_OUT
.Lin_another:
    test $PROBE_VALUES, %r8b
    jnz .Lhas_values
    mov %r8d, %eax
    IF_ARGUMENT_IN 4, SAVED_RSI
    IF_ARGUMENT_IN 1, SAVED_RDX
    IF_ARGUMENT_IN 2, SAVED_RCX
    IF_ARGUMENT_IN 8, -8(%rsp)
    IF_ARGUMENT_IN 9, -16(%rsp)
    jmp 9f
.Lhas_values:
    test $PROBE_VALUE_COUNT, %r8b
    jz .Lhas_nothing
    mov %rdi, -24(%rsp)
    mov %r8d, %edi
    and $PROBE_VALUE_COUNT, %edi
    mov %r8d, %eax
    shr $PROBE_FIRST_PLACE, %r8d
    test $PROBE_AND_ARGUMENT, %al
    jnz .Lhas_both
    ENTER_WITH_VALUES 0
    jmp 9f
.Lhas_both:
    ENTER_WITH_VALUES 1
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
    FIND_PROBE
    mov (%r8, %rax, 8), %r8         /* the quick ticks are its low half */
    mov %rdx, %r9
    rdtsc
    cmp FRAME_STAMP+4(%r9), %edx
    jne 9f
    mov FRAME_STAMP(%r9), %r9d
    neg %r9d
    add %eax, %r9d
    cmp %r8d, %r9d
    jae 9f
    bt $8 * PROBE_AT_ENTRY + PROBE_RESULT_BIT, %r8
    jc 8f
    CHECK_KEY
    MAKE_EVENT
    COMMIT step_out(%rip)
    RESTORE_PROBED
    DONE \pushed
    LOOK_OUT
8:  cmpl $0, 8(%rcx)
    je 9f
    cmpl $0, 16(%rcx)
    je 9f
    mov SAVED_RAX, %r8
    CHECK_KEY
    COMMIT_THREE results_head, hit, step_out_past_result, 1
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
