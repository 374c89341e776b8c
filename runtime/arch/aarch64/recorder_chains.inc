/* recorder_fast.S's part in tail calls: what shadow/step.c does, for chains whose every call has
   FRAME_JUMPED_PLAINLY. These macros come after FIND_SLOT. */

#define CALLEE_BIT 30
#define SLOW_EXIT_BIT 31
#define JUMP_STATES (-FRAME_JUMPED & 0xffffffff)

#define OPCODE_B 5 /* its top six bits */
#define OPCODE_BR_X16 0xd61f0200
#define OPCODE_BTI_C 0xd503245f

.if FRAME_IS_CALLEE != 1 << CALLEE_BIT || FRAME_SLOW_EXIT != 1 << SLOW_EXIT_BIT
.error "the flags of a frame's tag have moved"
.endif

/* Leaves the frame size in w3. */
.macro CHECK_PLAIN offset=0
    ldr w3, [x2, #FRAME_SIZE + \offset]
    cmn w3, #JUMP_STATES - JUMP_PLAIN
    b.ne 9f
.endm

.macro CHECK_NOT_JUMPED
    ldr w3, [x2, #FRAME_SIZE]
    cmn w3, #JUMP_STATES
    b.hs 9f
.endm

/* Compares the function's sp with that of the frame at x2. */
.macro COMPARE_SP
    ldr x3, [x2, #FRAME_SP]
    add x4, sp, #FUNCTION_SP
    cmp x4, x3
.endm

/* As frame_holds, for an exit or a jump: checks that it is by the call at x2. Leaves that frame's tag
   in w5, and the hit's in w4. */
.macro CHECK_HOLDS_EXIT
    COMPARE_SP
    b.ne 9f
    CHECK_NOT_JUMPED
    ldr w4, [x30, #STUB_TAG]
    ldr w5, [x2, #FRAME_TAG]
    eor w3, w4, w5
    tst w3, #SLED_EVENT_VALUE_MASK
    b.ne 9f
    lsr w3, w5, #CALLEE_BIT
    cmp w3, #FRAME_SLOW_EXIT >> CALLEE_BIT
    b.eq 9f
.endm

/* The address of the instruction after the sled, into x3. */
.macro FIND_AFTER_SLED
    ldr w3, [x30, #STUB_BRANCH]
    sbfiz x3, x3, #2, #26
    add x3, x3, x30
    add x3, x3, #STUB_BRANCH
.endm

.macro POINT_AT_SLOT
    ldr x1, [x17, #HOT_EVENTS]
    add x1, x1, w0, uxth #3
.endm

/* Moves x2 from the last frame of a chain to the one under it, and leaves the last in x1. */
.macro FIND_UNDER
    mov x1, x2
1:  ldr w3, [x2, #FRAME_TAG]
    sub x2, x2, #FRAME_STRIDE
    tbnz w3, #CALLEE_BIT, 1b
.endm

/* As mark_over, from above x2 up to x1. */
.macro MARK_OVER how
1:  add x2, x2, #FRAME_STRIDE
    CHECK_PLAIN
    orr w3, w3, #\how
    str w3, [x2, #FRAME_SIZE]
    cmp x2, x1
    b.lo 1b
.endm

/* Pops the frames of the top chain, with events of `kind` at the time in x3. */
.macro CLOSE_CHAIN kind
1:  ldp x1, x2, [x17, #HOT_EVENTS]      /* and the frames */
    add x1, x1, w0, uxth #3
    add x2, x2, x0, lsr #32
    ldr w4, [x1]
    cmp w4, w0
    b.ne 9f
    ldr w5, [x2, #FRAME_TAG]
    mov w4, #\kind << SLED_EVENT_VALUE_BITS
    bfxil w4, w5, #0, #SLED_EVENT_VALUE_BITS
    COMMIT -1
    tbnz w5, #CALLEE_BIT, 1b
.endm

/* The top chain has gone. If the hit plainly follows from the frame under it, this closes the chain
   and takes the hit again. */
.macro LAPSE name, is_entry
    FIND_UNDER
    ldr x5, [x17, #HOT_FLOOR]
    .if \is_entry
    CHECK_BELOW_TOP
    CHECK_TOP_INTACT \name\()_under
    .else
    cmp sp, x5
    b.lo 9f
    CHECK_HOLDS_EXIT
    .endif
    MARK_OVER JUMP_LAPSED
    mrs x3, cntvct_el0
    CHECK_KEY
    CLOSE_CHAIN SLED_EVENT_LAPSE
    b .L\name\()_again
    LOOK_OUT
    .if \is_entry
    RETURN_ELSEWHERE \name\()_under
    .endif
.endm

/* For an entry that is not below the top frame. If that has jumped straight here, and the function is
   not in the chain already, this pushes its frame and goes to `pushed`. */
.macro ENTER_AFTER_JUMP name, pushed
    CHECK_PLAIN
    COMPARE_SP
    b.lo 9f
    b.hi .L\name\()_gone
    ldr x3, [sp, #FUNCTION_SP - 8]
    ldr x4, [x2, #FRAME_RETURN_ADDRESS]
    cmp w3, w4                          /* as target_is_same_address */
    b.ne .L\name\()_gone
    FIND_AFTER_SLED
    ldr x4, [x2, #FRAME_TARGET]
    sub x3, x3, x4
    cmp x3, #SLED_AARCH64_SIZE
    b.eq 2f
    cmp x3, #4 + SLED_AARCH64_SIZE
    b.ne 9f
    ldr w3, [x4]
    mov w4, #OPCODE_BTI_C & 0xffff
    movk w4, #OPCODE_BTI_C >> 16, lsl #16
    cmp w3, w4
    b.ne 9f
2:  ldr w4, [x30, #STUB_TAG]
    mov x5, x2
1:  ldr w3, [x5, #FRAME_TAG]
    eor w3, w3, w4
    tst w3, #SLED_EVENT_VALUE_MASK
    b.eq 9f
    sub x5, x5, #FRAME_STRIDE
    tbnz w3, #CALLEE_BIT, 1b
    add x5, sp, #FUNCTION_SP
    WRITE_FRAME
    orr w3, w4, #FRAME_SLOW_EXIT | FRAME_IS_CALLEE
    str w3, [x2, #FRAME_STRIDE + FRAME_TAG]
    b \pushed
.L\name\()_gone:
    LAPSE \name, 1
.endm

/* If the top frame's call is the last of a chain, and is the one that exits, this ends them all. It
   has a label 9 of its own. */
.macro RETURN_FROM_CHAIN otherwise
    CHECK_HOLDS_EXIT
    tbz w5, #CALLEE_BIT, 9f
    sub x2, x2, #FRAME_STRIDE
    CHECK_PLAIN
    FIND_UNDER
    MARK_OVER JUMP_RETURNED
    POINT_AT_SLOT
    APPEND -1
    b 2f
    LOOK_OUT
9:  b \otherwise
2:  CLOSE_CHAIN SLED_EVENT_TAIL
    DONE
    .cfi_remember_state
9:  RESTORE
    b recorder_c_after_return
    .cfi_restore_state
.endm

/* As branch_jump_target, for the jumps that GCC makes. Into x4; changes x3 and x5. */
.macro DECODE_JUMP
    FIND_AFTER_SLED
    ldr w4, [x3]
    lsr w5, w4, #26
    cmp w5, #OPCODE_B
    b.ne 1f
    sbfiz x4, x4, #2, #26
    add x4, x4, x3
    b 2f
1:  mov w5, #OPCODE_BR_X16 & 0xffff
    movk w5, #OPCODE_BR_X16 >> 16, lsl #16
    subs w5, w4, w5
    ldr x4, [sp, #SAVED]                /* the function's x17 */
    csel x4, x16, x4, eq
    tst w5, #~(1 << 5)
    b.ne 9f
2:
.endm

/* As step_jump. Frame records stand in for callers_fingerprint, which is always 0. */
.macro NOTE_JUMP
    CHECK_HOLDS_EXIT
    tbz w5, #CALLEE_BIT, 1f
    CHECK_PLAIN -FRAME_STRIDE
1:  CHECK_SPACE
    DECODE_JUMP
    stp x4, xzr, [x2, #FRAME_TARGET]    /* and the callers */
    mov w3, #FRAME_JUMPED_PLAINLY
    str w3, [x2, #FRAME_SIZE]
.endm
