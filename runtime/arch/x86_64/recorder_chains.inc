/* recorder_fast.S's part in tail calls: what shadow/step.c does, for chains whose every call has
   FRAME_JUMPED_PLAINLY. These macros come after FIND_SLOT. */

#define KIND(kind) ((kind) << SLED_EVENT_VALUE_BITS)
#define AFTER_SLED(pushed) SAVED+pushed(%rsp)

#define OPCODE_JUMP 0xe9
#define OPCODE_SHORT_JUMP 0xeb
#define JUMP_TO_RAX 0xe0ff
#define JUMP_THROUGH_GLOBAL 0x25ff /* jmp *distance(%rip) */
#define JUMP_THROUGH_MEMBER 0x60ff /* jmp *byte(%rax) */
#define ENDBR64 0xfa1e0ff3
#define NULL_PAGE_SIZE 4096

.macro CHECK_PLAIN frame_size
    cmpl $FRAME_JUMPED_PLAINLY, \frame_size
    jne 9f
.endm

/* Points %rcx at the frame under the top one's chain. */
.macro FIND_UNDER
    mov %rdx, %rcx
1:  sub $FRAME_STRIDE, %rcx
    testl $FRAME_IS_CALLEE, FRAME_STRIDE+FRAME_TAG(%rcx)
    jnz 1b
.endm

/* As mark_over, from above %rcx up to %rdx. Then points %rcx at the slot again. */
.macro MARK_OVER how
1:  add $FRAME_STRIDE, %rcx
    CHECK_PLAIN FRAME_SIZE(%rcx)
    orl $\how, FRAME_SIZE(%rcx)
    cmp %rdx, %rcx
    jb 1b
    POINT_AT_SLOT
.endm

/* Pops the frames from %rdi to the first of its chain, with events of `kind` at the time in %edx.
   What is read of a frame that a handler has used again does no harm, since the next slot is then
   taken. */
.macro CLOSE_CHAIN kind, otherwise
1:  mov FRAME_TAG(%rdi), %eax
    and $SLED_EVENT_VALUE_MASK, %eax
    or $KIND(\kind), %eax
    shl $32, %rax
    mov %edx, %edx
    or %rax, %rdx
    COMMIT step_out(%rip), \otherwise
    add $8, %rcx
    sub $FRAME_STRIDE, %rdi
    testl $FRAME_IS_CALLEE, FRAME_STRIDE+FRAME_TAG(%rdi)
    jnz 1b
.endm

/* Frees %rdi, and puts the top frame there. */
.macro BORROW_RDI
    PUSH_REGISTER rdi
    mov %rdx, %rdi
.endm

/* Goes after a branch. Label 3 gives up while %rdi is borrowed. */
.macro OR_RETURN_RDI
    .cfi_adjust_cfa_offset 8
    LOOK_OUT 3f
3:  POP_REGISTER rdi
    jmp 9f
.endm

/* As frame_holds, for an exit or a jump: checks that it is by this frame's call. */
.macro CHECK_HOLDS_EXIT frame, sp
    COMPARE_SP \frame, \sp
    jne 9f
    cmpl $FRAME_JUMPED, FRAME_SIZE(%\frame)
    jae 9f
    COMPARE_TAG \frame
    jnz 9f
    mov FRAME_TAG(%\frame), %eax
    and $FRAME_SLOW_EXIT | FRAME_IS_CALLEE, %eax
    cmp $FRAME_SLOW_EXIT, %eax
    je 9f
.endm

/* The top chain has gone. If the hit plainly follows from the frame under it, this closes the chain
   and takes the hit again. An ordinary exit goes to `timed` instead, with the time in %rax. */
.macro LAPSE clock, sp, again, timed
    CHECK_FLOOR
    FIND_UNDER
    .if \sp == ENTRY_SP
    CHECK_BELOW rcx, \sp
    CHECK_INTACT rcx
    .else
    CHECK_HOLDS_EXIT rcx, \sp
    .endif
    MARK_OVER JUMP_LAPSED
    BORROW_RDI
    READ_\clock
    CHECK_KEY
    mov %eax, %edx
    CLOSE_CHAIN SLED_EVENT_LAPSE, 3f
    .ifnb \timed
    mov %edx, %eax
    testl $FRAME_SLOW_EXIT, FRAME_TAG(%rdi)
    .endif
    POP_REGISTER rdi
    .ifnb \timed
    jz \timed
    .endif
    jmp \again
    OR_RETURN_RDI
.endm

/* For an entry that is not below the top frame. If that has jumped straight here, and the function is
   not in the chain already, this goes to `push` with the new frame's tag in %eax. */
.macro ENTER_AFTER_JUMP clock, push, again
    CHECK_PLAIN FRAME_SIZE(%rdx)
    COMPARE_SP rdx, ENTRY_SP
    jb 9f
    ja .Lgone\@
    mov SAVED+ENTRY_SP(%rsp), %rax
    cmp FRAME_RETURN_ADDRESS(%rdx), %rax
    jne .Lgone\@
    mov FRAME_TARGET(%rdx), %rcx
    mov AFTER_SLED(ENTRY_PUSHED), %rax
    sub %rcx, %rax
    cmp $SLED_X86_64_SIZE, %rax
    jne .Lpast_endbr\@
2:  mov %rdx, %rcx
1:  COMPARE_TAG rcx
    jz 9f
    sub $FRAME_STRIDE, %rcx
    testl $FRAME_IS_CALLEE, FRAME_STRIDE+FRAME_TAG(%rcx)
    jnz 1b
    POINT_AT_SLOT
    mov TAG, %eax
    or $FRAME_SLOW_EXIT | FRAME_IS_CALLEE, %eax
    jmp \push
.Lpast_endbr\@:
    cmp $4 + SLED_X86_64_SIZE, %rax
    jne 9f
    cmpl $ENDBR64, (%rcx)
    je 2b
    jmp 9f
.Lgone\@:
    LAPSE \clock, ENTRY_SP, \again
.endm

/* For an exit at the top frame's place, but with its flags against it: if that call is the last of a
   chain, this ends them all. */
.macro RETURN_FROM_CHAIN clock, pushed
    cmpl $FRAME_JUMPED, FRAME_SIZE(%rdx)
    jae 9f
    COMPARE_TAG rdx
    jnz 9f
    testl $FRAME_IS_CALLEE, FRAME_TAG(%rdx)
    jz 9f
    CHECK_PLAIN FRAME_SIZE-FRAME_STRIDE(%rdx)
    sub $FRAME_STRIDE, %rdx
    FIND_UNDER
    MARK_OVER JUMP_RETURNED
    BORROW_RDI
    READ_\clock
    CHECK_KEY
    MAKE_EVENT 8+TAG
    COMMIT step_out(%rip), 3f
    add $8, %rcx
    CLOSE_CHAIN SLED_EVENT_TAIL, 2f
    POP_REGISTER rdi
    DONE \pushed
    .cfi_adjust_cfa_offset 8
2:  xorl $KIND(SLED_EVENT_EXIT ^ SLED_EVENT_CLOSE), 8+TAG       /* as hit_after_return */
    jmp 3f
    .cfi_adjust_cfa_offset -8
    OR_RETURN_RDI
.endm

/* As branch_jump_target: into %rax. Changes %rcx. DECODE_OTHER_JUMP holds the rest, out of line. */
.macro DECODE_JUMP name
    mov AFTER_SLED(EXIT_PUSHED), %rcx
    cmpb $OPCODE_JUMP, (%rcx)
    jne .L\name\()_other_jump
    movslq 1(%rcx), %rax
    lea 5(%rcx, %rax), %rax
.L\name\()_decoded:
.endm

.macro DECODE_OTHER_JUMP name
.L\name\()_other_jump:
    cmpb $OPCODE_SHORT_JUMP, (%rcx)
    jne 1f
    movsbq 1(%rcx), %rax
    lea 2(%rcx, %rax), %rax
    jmp .L\name\()_decoded
1:  mov SAVED_RAX, %rax
    cmpw $JUMP_TO_RAX, (%rcx)
    je .L\name\()_decoded
    cmpw $JUMP_THROUGH_GLOBAL, (%rcx)
    jne 1f
    movslq 2(%rcx), %rax
    mov 6(%rcx, %rax), %rax
    jmp .L\name\()_decoded
1:  cmpw $JUMP_THROUGH_MEMBER, (%rcx)
    jne 9f
    movsbq 2(%rcx), %rcx
    add %rcx, %rax
    cmp $NULL_PAGE_SIZE, %rax
    jb 9f
    mov (%rax), %rax
    jmp .L\name\()_decoded
.endm

/* As step_jump. Only C looks at the stack of untraced callers, for callers_fingerprint. */
.macro NOTE_JUMP name
    CHECK_HOLDS_EXIT rdx, EXIT_SP
    CHECK_SPACE
    testl $FRAME_IS_CALLEE, FRAME_TAG(%rdx)
    jnz .L\name\()_is_callee
    mov FRAME_SIZE-FRAME_STRIDE(%rdx), %eax
    cmp $FRAME_JUMPED, %eax
    jae 9f
    add FRAME_SP(%rdx), %rax
    cmp FRAME_SP-FRAME_STRIDE(%rdx), %rax
    jb 9f
    xor %eax, %eax
.L\name\()_has_callers:
    mov %rax, FRAME_CALLERS(%rdx)
    DECODE_JUMP \name
    mov %rax, FRAME_TARGET(%rdx)
    movl $FRAME_JUMPED_PLAINLY, FRAME_SIZE(%rdx)
    POINT_AT_SLOT
.endm

/* NOTE_JUMP's rarer cases, out of line. */
.macro NOTE_OTHER_JUMP name
.L\name\()_is_callee:
    CHECK_PLAIN FRAME_SIZE-FRAME_STRIDE(%rdx)
    mov FRAME_CALLERS-FRAME_STRIDE(%rdx), %rax
    jmp .L\name\()_has_callers
    DECODE_OTHER_JUMP \name
.endm
