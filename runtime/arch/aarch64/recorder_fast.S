/* An optional copy of recorder/append.c's commonest cases, which must give the same events. Anything
   unusual goes there, with nothing changed that it would not change itself.

   x17  struct hot     x0  the cursor     x1  the slot     x2  the top frame     x3 to x5  scratch

   A system call discards SVE's state, so functions where that can be live have a copy of this path
   whose slow way saves it. */
#include "assembly.inc"
#include "common/abi/aarch64.h"
#include "common/abi/event.h"
#include "recorder/probes.h"
#include "session/fastpath.h"

#define SAVED 48
#define FUNCTION_SP (SAVED + PUSHED)

/* Leaves the top frame's offset in x3. If a handler comes after the cursor is read, the slot will be
   taken. */
.macro BEGIN again
    stp x0, x1, [sp, #-SAVED]!
    .cfi_adjust_cfa_offset SAVED
    stp x2, x3, [sp, #16]
    stp x4, x5, [sp, #32]
    adrp x0, :gottprel:hot
    mrs x17, tpidr_el0
    ldr x0, [x0, :gottprel_lo12:hot]
    add x17, x17, x0
    .ifnb \again
\again:
    .endif
    ldp x0, x1, [x17, #HOT_CURSOR]
    ldp x2, x5, [x17, #HOT_FRAMES]      /* and the floor */
    lsr x3, x0, #32
.endm

.macro RESTORE
    ldp x4, x5, [sp, #32]
    ldp x2, x3, [sp, #16]
    ldp x0, x1, [sp], #SAVED
    .cfi_adjust_cfa_offset -SAVED
.endm

.macro DONE
    .cfi_remember_state
    RESTORE
    ret
    .cfi_restore_state
.endm

.macro FINISH otherwise
    DONE
9:  RESTORE
    b \otherwise
.endm

/* A stale cursor may name any frame, so none is touched until the slot is found empty. */
.macro FIND_SLOT
    add x1, x1, w0, uxth #3
    add x2, x2, x3
    ldr w3, [x1]
    cmp w3, w0
    b.ne 9f
.endm

/* Checks that the function's sp, left in x5, is below the top frame's own variables, and on the same
   stack. Leaves that frame's sp less its frame size in x3, and the frame size in x4. */
.macro CHECK_BELOW_TOP otherwise=9f
    cmp sp, x5
    b.lo 9f
    ldr x3, [x2, #FRAME_SP]
    ldr w4, [x2, #FRAME_SIZE]
    add x5, sp, #FUNCTION_SP
    subs x3, x3, x4
    ccmp x5, x3, #2, hs                 /* higher, if the frame size exceeds the sp */
    b.hi \otherwise
.endm

/* As target_return_is_intact. RETURN_ELSEWHERE holds the rare half, out of line. */
.macro CHECK_TOP_INTACT name
    tbnz w4, #SLED_AARCH64_RETURN_ELSEWHERE_BIT, .L\name\()_elsewhere
.L\name\()_probe:
    ldr w3, [x3]
    ldr w4, [x2, #FRAME_RETURN_ADDRESS]
    cmp w3, w4
    b.ne 9f
.L\name\()_intact:
.endm

.macro RETURN_ELSEWHERE name
.L\name\()_elsewhere:
    tbnz w4, #SLED_AARCH64_RETURN_UNKNOWN_BIT, .L\name\()_intact
    and w4, w4, #~SLED_AARCH64_RETURN_DEPTH_MASK
    add x3, x3, x4
    b .L\name\()_probe
.endm

/* Checks that `under` or `depth` leave out every call below the top frame. */
.macro CHECK_HIDDEN
    ldr w3, [x17, #HOT_HIDDEN]
    cmp x3, x0, lsr #32
    b.hi 9f
.endm

/* As has_space_after, for two words. Only the last slot of a buffer is 0. */
.macro CHECK_SPACE
    ldr w3, [x1, #8]
    cbz w3, 9f
    ldr w3, [x1, #16]
    cbz w3, 9f
.endm

/* Of the time in x3. Changes x2 and x5. */
.macro CHECK_KEY
    adrp x2, process
    ldr w5, [x17, #HOT_KEY]
    ldr w2, [x2, :lo12:process]
    eor x5, x5, x3, lsr #32
    cmp w5, w2
    b.ne 7f
6:
.endm

/* Appends the tag in w4, with the time in x3, and moves the top by `step` frames. A handler that came
   after the cursor was read has taken the slot, so times never go backwards. The store needs no
   release: the event is one word, and a reader that sees events out of order stops at the first empty
   slot. */
.macro COMMIT step
    bfi x3, x4, #32, #32
    ldxr x4, [x1]
    cmp x4, w0, uxtw
    b.ne 9f
    stxr w4, x3, [x1]
    cbnz w4, 9f
    .ifb \step
    add x0, x0, #1
    .else
    ldr x2, =1 + \step * (FRAME_STRIDE << 32)
    add x0, x0, x2
    .endif
    str x0, [x17, #HOT_CURSOR]
.endm

.macro APPEND step
    mrs x3, cntvct_el0
    CHECK_KEY
    COMMIT \step
.endm

/* After CHECK_BELOW_TOP. Leaves the tag in w4. The function may have signed its return address, and
   only in x30 can every processor take that off. */
.macro WRITE_FRAME
    mov x3, x30
    /* As RETURN_IS_BEHIND_STUB, but of x3. */
    .cfi_escape 0x16, 17, 12, 0x73, STUB_BRANCH, 0x12, 0x94, 4, 0x08, 38, 0x24, 0x08, 36, 0x26, 0x22
    ldr x30, [sp, #FUNCTION_SP - 8]
    hint 7                              /* xpaclri */
    stp x5, x30, [x2, #FRAME_STRIDE + FRAME_SP]
    mov x30, x3
    RETURN_IS_BEHIND_STUB
    ldr x4, [x30, #STUB_TAG]            /* and the frame size */
    str x4, [x2, #FRAME_STRIDE + FRAME_TAG]
.endm

/* As frame_expects_exit. Leaves the tag in w4. */
.macro CHECK_IS_TOP otherwise
    ldr x3, [x2, #FRAME_SP]
    add x4, sp, #FUNCTION_SP
    cmp x3, x4
    b.ne \otherwise
    ldr w4, [x30, #STUB_TAG]
    ldr w3, [x2, #FRAME_TAG]
    eor w3, w3, w4
    tst w3, #0x80000000 | SLED_EVENT_VALUE_MASK
    b.ne \otherwise
.endm

/* CHECK_KEY's other half: as lookout_is_clear, for a thread whose key is spoilt only by HOT_WATCHED. */
.macro LOOK_OUT
7:  eor w5, w5, #HOT_WATCHED
    cmp w5, w2
    b.ne 9f
    ldr x2, [x17, #HOT_THREAD]
    ldr x5, [x2, #LOOKOUT_HEAD]
    cbz x5, 5f
    ldr w5, [x5]
    ldr w2, [x2, #LOOKOUT_SEEN]
    cmp w5, w2
    b.eq 6b
    b 9f
5:  ldr w5, [x2, #LOOKOUT_DEADLINE]
    cmp w3, w5
    b.hi 9f
    ldr w5, [x2, #LOOKOUT_DUE]
    cmp w3, w5
    b.hi 9f
    ldr w5, [x2, #LOOKOUT_GAP]
    add w5, w5, w3
    str w5, [x2, #LOOKOUT_DEADLINE]
    b 6b
.endm

#include "recorder_chains.inc"

ROUTE recorder_c_after_return, CALL_WIDE, recorder_after_return

.macro ENTRY name, otherwise
    TRAMPOLINE \name
    BEGIN .L\name\()_again
    ldr w4, [x17, #HOT_LIMIT]
    cmp w3, w4
    b.hs 8f
    FIND_SLOT
    CHECK_BELOW_TOP .L\name\()_not_below
    CHECK_TOP_INTACT \name
    WRITE_FRAME
.L\name\()_pushed:
    APPEND 1
    DONE
    LOOK_OUT
    RETURN_ELSEWHERE \name
    RETURN_ELSEWHERE \name\()_hidden
.L\name\()_not_below:
    ENTER_AFTER_JUMP \name, .L\name\()_pushed
8:  FIND_SLOT
    CHECK_HIDDEN
    CHECK_BELOW_TOP
    CHECK_TOP_INTACT \name\()_hidden
    FINISH \otherwise
    END \name
.endm

.macro EXIT name, otherwise
    TRAMPOLINE \name
    BEGIN .L\name\()_again
    FIND_SLOT
    CHECK_IS_TOP 8f
    APPEND -1
    DONE
    LOOK_OUT
8:  COMPARE_SP
    b.eq .L\name\()_flagged
    b.lo .L\name\()_below
    CHECK_PLAIN
    LAPSE \name, 0
.L\name\()_below:
    CHECK_HIDDEN
    CHECK_BELOW_TOP
    DONE
    .cfi_remember_state
.L\name\()_give_up:
9:  RESTORE
    b \otherwise
    .cfi_restore_state
.L\name\()_flagged:
    RETURN_FROM_CHAIN .L\name\()_give_up
    END \name
.endm

/* Not for a session with `under` or `depth`. */
.macro TAIL name, otherwise
    TRAMPOLINE \name
    BEGIN .L\name\()_again
    FIND_SLOT
    COMPARE_SP
    b.hi 8f
    NOTE_JUMP
    ldr w4, [x30, #STUB_TAG]
    eor w4, w4, #(SLED_EVENT_TAIL ^ SLED_EVENT_JUMP) << SLED_EVENT_VALUE_BITS
    APPEND
    DONE
    LOOK_OUT
8:  CHECK_PLAIN
    LAPSE \name, 0
9:  RESTORE
    b \otherwise
    END \name
.endm

.macro LANDING name, otherwise
    TRAMPOLINE \name
    BEGIN
    FIND_SLOT
    CHECK_BELOW_TOP
    FINISH \otherwise
    END \name
.endm

.macro FAST_PATH name, otherwise
    ENTRY \name\()_entry, \otherwise
    EXIT \name\()_exit, \otherwise
    TAIL \name\()_tail, \otherwise
    LANDING \name\()_landing, \otherwise
.endm

FAST_PATH recorder_counter, recorder_c
FAST_PATH recorder_counter_wide, recorder_c_wide

#include "recorder_probed.inc"

/* The counter is always there, so CLOCK_MONOTONIC is rare enough to be left to C. */
TRAMPOLINES recorder_counter_trampolines
    SEPARATE recorder_counter, recorder_counter_tail
    SEPARATE recorder_counter, recorder_counter_tail
    SEPARATE recorder_counter_wide, recorder_counter_wide_tail
    SEPARATE recorder_probed, recorder_c_wide
    SHARED recorder_trap
