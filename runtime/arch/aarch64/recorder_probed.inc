/* recorder_fast.S's routes for a function that an option names. An entry also stamps its frame and
   records its argument. An exit goes to C if it may be slow. */

/* Into w4. Changes x3 and x5. */
.macro LOAD_PROBE field
    ldr w3, [x30, #STUB_TAG]
    adrp x4, probe_pages
    add x4, x4, :lo12:probe_pages
    ubfx x5, x3, #PROBE_PAGE_BITS, #SLED_EVENT_VALUE_BITS - PROBE_PAGE_BITS
    ldr x4, [x4, x5, lsl #3]
    and x3, x3, #(1 << PROBE_PAGE_BITS) - 1
    add x4, x4, x3, lsl #3
    ldr w4, [x4, #\field]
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

.macro STEP_IN words
    ldr x2, =\words + (FRAME_STRIDE << 32)
    add x0, x0, x2
    str x0, [x17, #HOT_CURSOR]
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
    /* As one event of three words, whose head is the ENTRY: see recorder/log/log.h. */
    mvn w5, w0
    orr x5, x5, #2 << 32                /* as log_claim */
    FILL_SLOT 0, x5
    movk x3, #PROBE_ARGUMENT_TAG & 0xffff, lsl #32
    movk x3, #PROBE_ARGUMENT_TAG >> 16, lsl #48
    add x1, x1, #8
    FILL_SLOT 1, x3
    add x1, x1, #8
    FILL_SLOT 2, x4
    sub x1, x1, #16
    ldr w4, [x30, #STUB_TAG]
    bfi x3, x4, #32, #32
    ldxr x2, [x1]
    cmp x2, x5
    b.ne 9f
    stlxr w2, x3, [x1]
    cbnz w2, 9f
    STEP_IN 3
    DONE
    LOOK_OUT
    RETURN_ELSEWHERE recorder_probed_entry
.Lnot_saved:
    cmp w4, #PROBE_NO_ARGUMENT
    b.ne .Lin_x6_or_x7
    READ_AND_STAMP
    ldr w4, [x30, #STUB_TAG]
    bfi x3, x4, #32, #32
    FILL_SLOT 0, x3, stlxr
    STEP_IN 1
    DONE
    LOOK_OUT
.Lin_x6_or_x7:
    cmp w3, #7
    csel x4, x7, x6, eq
    b.ls .Lhas_argument
9:  RESTORE
    b recorder_c_wide
END recorder_probed_entry

TRAMPOLINE recorder_probed_exit
    BEGIN
    FIND_SLOT
    LOAD_PROBE PROBE_QUICK_TICKS
    mov x5, x4
    CHECK_IS_TOP 9f
    ldr x2, [x2, #FRAME_STAMP]
    mrs x3, cntvct_el0
    sub x2, x3, x2
    cmp x2, x5
    b.hs 9f
    CHECK_KEY
    COMMIT -1
    DONE
    LOOK_OUT
9:  RESTORE
    b recorder_c_wide
END recorder_probed_exit

/* A landing may mark the end of a coroutine. */
.set recorder_probed_landing, recorder_c_wide
