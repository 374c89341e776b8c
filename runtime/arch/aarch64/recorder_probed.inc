/* recorder_fast.S's routes for a function that an option names. An entry also stamps its frame and
   records its argument, or values that are whole registers. An exit goes to C if it may be slow, or
   has results that are not just x0. */

/* Into x4 or w4. Changes x3 and x5. */
.macro LOAD_PROBE field, into=w4
    ldr w3, [x30, #STUB_TAG]
    adrp x4, probe_pages
    add x4, x4, :lo12:probe_pages
    ubfx x5, x3, #PROBE_PAGE_BITS, #SLED_EVENT_VALUE_BITS - PROBE_PAGE_BITS
    ldr x4, [x4, x5, lsl #3]
    and x3, x3, #(1 << PROBE_PAGE_BITS) - 1
    add x4, x4, x3, lsl #3
    ldr \into, [x4, #\field]
.endm

.macro READ_AND_STAMP
    mrs x3, cntvct_el0
    str x3, [x2, #FRAME_STRIDE + FRAME_STAMP]
    CHECK_KEY
.endm

/* Replaces the empty slot at x1, which is `ahead` of the cursor's. Changes x2. */
.macro FILL_SLOT ahead, value, store=stxr
    ldxr x2, [x1]
    sub x2, x2, w0, uxtw
    .if \ahead
    sub x2, x2, #\ahead
    .endif
    cbnz x2, 9f
    \store w2, \value, [x1]
    cbnz w2, 9f
.endm

.macro STEP words, frames=1
    ldr x2, =\words + \frames * (FRAME_STRIDE << 32)
    add x0, x0, x2
    str x0, [x17, #HOT_CURSOR]
.endm

/* Gives the time in x3 the high half `tag`. */
.macro SET_TAG tag
    movk x3, #\tag & 0xffff, lsl #32
    movk x3, #\tag >> 16, lsl #48
.endm

.macro SET_HIT_TAG
    ldr w2, [x30, #STUB_TAG]
    bfi x3, x2, #32, #32
.endm

/* As log_claim for two words, in x5: see recorder/log/log.h. */
.macro CLAIM_THREE
    mvn w5, w0
    orr x5, x5, #2 << 32
    FILL_SLOT 0, x5
.endm

/* Replaces the claim, which is in x5, with x3. */
.macro REPLACE_CLAIM
    ldxr x2, [x1]
    cmp x2, x5
    b.ne 9f
    stlxr w2, x3, [x1]
    cbnz w2, 9f
.endm

/* Moves x0 and x1 on to the next slot, and fills it. */
.macro FILL_NEXT value
    add x0, x0, #1
    add x1, x1, #8
    FILL_SLOT 0, \value
.endm

.macro RESTORE_VALUED
    ldp x8, x9, [sp, #16]
    ldp x6, x7, [sp], #32
    .cfi_adjust_cfa_offset -32
.endm

/* The rest of an entry with the values that w4 describes. They go first to the frame's block, x6,
   which a signal handler can change only by taking the slot too. x7 is how many, and x8 counts.
   An `argument` waits there too, after them. */
.macro ENTER_WITH_VALUES argument
    stp x6, x7, [sp, #-32]!
    .cfi_adjust_cfa_offset 32
    stp x8, x9, [sp, #16]
    ldr x6, [x2, #FRAME_STRIDE + FRAME_VALUES]
    cbz x6, 9f
    and w7, w4, #PROBE_VALUE_COUNT
    lsr w4, w4, #PROBE_FIRST_PLACE
    ldr w3, [x1, #8]                    /* as CHECK_SPACE */
    cbz w3, 9f
    .if \argument
    ldr w3, [x1, #16]
    cbz w3, 9f
    .endif
    add x5, x1, #16 + 8 * \argument
    add x9, x6, #KEPT_WORDS
    add w8, w7, #\argument
1:  ldr w3, [x5], #8
    cbz w3, 9f
    and w3, w4, #15
    lsr w4, w4, #4
    ldr x3, [sp, x3, lsl #3]
    str x3, [x9], #8
    subs w8, w8, #1
    b.ne 1b
    ldr w4, [x30, #STUB_TAG]
    and w4, w4, #SLED_EVENT_VALUE_MASK
    str w4, [x6, #KEPT_FUNCTION]
    strh w7, [x6, #KEPT_COUNT]
    READ_AND_STAMP
    str x3, [x6, #KEPT_STAMP]
    mvn w5, w0
    add x4, x7, #1 + 2 * \argument
    orr x5, x5, x4, lsl #32             /* as log_claim */
    FILL_SLOT 0, x5
    mov x9, x1
    add x6, x6, #KEPT_WORDS
    .if \argument
    SET_TAG PROBE_ARGUMENT_TAG
    FILL_NEXT x3
    ldr x4, [x6, x7, lsl #3]
    FILL_NEXT x4
    .endif
    SET_TAG PROBE_VALUES_TAG
    orr x4, x3, x7, lsl #32
2:  FILL_NEXT x4
    cbz w7, 3f
    ldr x4, [x6], #8
    sub w7, w7, #1
    b 2b
3:  mov x1, x9
    SET_HIT_TAG
    REPLACE_CLAIM
    STEP 1
    .cfi_remember_state
    RESTORE_VALUED
    DONE
    .cfi_restore_state
    LOOK_OUT
9:  RESTORE_VALUED
.endm

/* The ENTRY is a release, since other threads go on to read the argument and the stamp. */
TRAMPOLINE recorder_probed_entry
    BEGIN
    ldr w4, [x17, #HOT_LIMIT]
    cmp w3, w4
    b.hs 9f
    FIND_SLOT
    CHECK_BELOW_TOP
    CHECK_TOP_INTACT recorder_probed_entry
    WRITE_FRAME
    LOAD_PROBE PROBE_AT_ENTRY
    sub w3, w4, #PROBE_REGISTER
    cmp w3, #SAVED / 8
    b.hs .Lnot_saved
    ldr x4, [sp, x3, lsl #3]
.Lhas_argument:
    CHECK_SPACE
    READ_AND_STAMP
    /* As one event of three words, whose head is the ENTRY. */
    CLAIM_THREE
    SET_TAG PROBE_ARGUMENT_TAG
    add x1, x1, #8
    FILL_SLOT 1, x3
    add x1, x1, #8
    FILL_SLOT 2, x4
    sub x1, x1, #16
    SET_HIT_TAG
    REPLACE_CLAIM
    STEP 3
    DONE
    LOOK_OUT
    RETURN_ELSEWHERE recorder_probed_entry
.Lnot_saved:
    cmp w4, #PROBE_NO_ARGUMENT
    b.ne .Lin_x6_or_x7
.Lhas_nothing:
    READ_AND_STAMP
    SET_HIT_TAG
    FILL_SLOT 0, x3, stlxr
    STEP 1
    DONE
    LOOK_OUT
.Lin_x6_or_x7:
    cmp w3, #7
    csel x4, x7, x6, eq
    b.ls .Lhas_argument
    add w4, w3, #PROBE_REGISTER
    tst w4, #PROBE_VALUES
    b.ne .Lhas_values
.Lgive_up:
    .cfi_remember_state
9:  RESTORE
    b recorder_c_wide
    .cfi_restore_state
.Lhas_values:
    tst w4, #PROBE_VALUE_COUNT
    b.eq .Lhas_nothing
    tst w4, #PROBE_AND_ARGUMENT
    b.ne .Lhas_both
    ENTER_WITH_VALUES 0
    b .Lgive_up
.Lhas_both:
    ENTER_WITH_VALUES 1
    b .Lgive_up
END recorder_probed_entry

TRAMPOLINE recorder_probed_exit
    BEGIN
    FIND_SLOT
    LOAD_PROBE PROBE_QUICK_TICKS, x4    /* with the rest above them */
    mov x5, x4
    CHECK_IS_TOP 9f
    ldr x2, [x2, #FRAME_STAMP]
    mrs x3, cntvct_el0
    sub x2, x3, x2
    cmp x2, w5, uxtw
    b.hs 9f
    tbnz x5, #8 * PROBE_AT_ENTRY + PROBE_RESULT_BIT, 8f
    CHECK_KEY
    COMMIT -1
    DONE
    LOOK_OUT
8:  mov x4, x3
    CHECK_SPACE
    mov x3, x4
    CHECK_KEY
    CLAIM_THREE
    ldr x4, [sp]
    add x1, x1, #8
    FILL_SLOT 1, x4
    SET_HIT_TAG
    add x1, x1, #8
    FILL_SLOT 2, x3
    sub x1, x1, #16
    SET_TAG PROBE_RESULTS_TAG
    REPLACE_CLAIM
    STEP 3, -1
    DONE
    LOOK_OUT
9:  RESTORE
    b recorder_c_wide
END recorder_probed_exit

/* A landing may mark the end of a coroutine. */
.set recorder_probed_landing, recorder_c_wide
