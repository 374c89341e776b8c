/* An optional copy of the commonest cases of callout/itt_backend.c, which must tell the collector the
   same. Anything unusual goes there, with nothing changed but the count of untimed events.

   x0  the domain     x4  the thread's tasks     x5  its shadow stack     x6  the top frame
   x7  the collector's function     x8  the hit's sp     w12  the depth     the rest scratch */
#include "assembly.inc"
#include "callout/layout.h"
#include "common/abi/aarch64.h"
#include "common/abi/event.h"

/* From sp up: the modes, any vector registers, and these, which are found from x29. */
#define IDS -80                         /* task_begin's two, which go by reference */
#define GUARD -32
#define TASKS -24
#define ERROR_ADDRESS -16
#define ERROR_NUMBER -8
#define OWN_SIZE 80

#define IN_TASKS(offset) ((offset) - THREAD_TASKS)

/* Changes `scratch` too. */
.macro LOAD_THREAD register, scratch
    adrp \register, :gottprel:hot
    mrs \scratch, tpidr_el0
    ldr \register, [\register, :gottprel_lo12:hot]
    add \register, \register, \scratch
    ldr \register, [\register, #HOT_THREAD]
.endm

/* As go_straight. Leaves by 8 with the guard, and by 9 without. */
.macro BEGIN function, vectors
    SAVE_GENERAL 16+VECTORS_SIZE*\vectors+OWN_SIZE
    LOAD_THREAD x5, x0
    cbz x5, 9f
    add x4, x5, #THREAD_TASKS
    ldr x0, [x5, #TASKS_GUARD]
    cbnz x0, 9f
    ldr x0, =GUARD_MARK
    add x1, x29, #GUARD
    stp x0, x4, [x29, #GUARD]
    str x1, [x5, #TASKS_GUARD]
    adrp x0, process
    ldr x1, [x5, #THREAD_CALLOUT_REVISION]      /* and callout_is_unusual, which must be 0 */
    ldr w0, [x0, :lo12:process]
    cmp x0, x1
    b.ne 8f
    ldr w0, [x5, #TASKS_UNTIMED]
    subs w0, w0, #1
    str w0, [x5, #TASKS_UNTIMED]
    b.mi 8f
    adrp x0, calls_domain
    ldr x0, [x0, :lo12:calls_domain]
    ldr w1, [x0, #DOMAIN_FLAGS]
    cbz w1, 8f
    adrp x7, itt+\function
    ldr x7, [x7, :lo12:itt+\function]
    cbz x7, 8f
    ldr x5, [x5, #THREAD_STACK]
    ldr x6, [x5, #STACK_FRAMES]
    ldp w12, w2, [x5, #STACK_DEPTH]             /* and the capacity */
    mov w1, #FRAME_STRIDE
    umaddl x6, w12, w1, x6
    add x8, x29, #GENERAL_SIZE + PUSHED
.endm

/* As enter_sink. Changes x9 to x11. */
.macro ENTER_SINK vectors
    SAVE_MODES
    .if \vectors
    FOR_VECTORS stp
    .endif
    ldp x9, x10, [x4, #IN_TASKS(TASKS_ERROR_NUMBER)]    /* and the cancellation's word */
    ldr w11, [x9]
    stp x9, x11, [x29, #ERROR_ADDRESS]
    ldr w10, [x10]
    cbnz w10, 7f
1:
.endm

.macro FOR_WORKING operation
    \operation x0, x3, [sp]
    \operation x4, x5, [sp, #16]
    \operation x6, x7, [sp, #32]
    \operation x8, x12, [sp, #48]
    \operation x13, x14, [sp, #64]
.endm

/* ENTER_SINK's rare half, out of line. */
.macro HOLD
7:  sub sp, sp, #80
    FOR_WORKING stp
    mov x0, x4
    bl outlets_hold
    FOR_WORKING ldp
    add sp, sp, #80
    b 1b
.endm

/* As leave_callout and finish_straight. */
.macro FINISH vectors
    ldp x1, x2, [x29, #ERROR_ADDRESS]
    ldr x4, [x29, #TASKS]
    str w2, [x1]
    add x1, x4, #IN_TASKS(TASKS_GUARD)
    stlr xzr, [x1]
    ldrh w1, [x4, #IN_TASKS(TASKS_CANCELLATION)]
    ldr x2, [x4, #IN_TASKS(TASKS_QUEUE)]
    orr x1, x1, x2
    cbnz x1, 5f
2:  .if \vectors
    FOR_VECTORS ldp
    .endif
    RESTORE_MODES
    .cfi_remember_state
    RESTORE_GENERAL_AND_RETURN
    .cfi_restore_state
5:  sub x0, x4, #THREAD_TASKS
    bl callout_finish
    b 2b
    HOLD
.endm

.macro GIVE_UP otherwise
8:  str xzr, [x4, #IN_TASKS(TASKS_GUARD)]
9:  RESTORE_GENERAL
    b \otherwise
    .ltorg
.endm

.macro ENTRY set, vectors
    TRAMPOLINE itt_fast_\set\()_entry
    BEGIN CALLS_TASK_BEGIN, \vectors
    cmp w12, w2
    b.hs 8f
    ldr w1, [x5, #STACK_SIGNAL_DEPTH]
    cbnz w1, 8f
    ldr x1, [x5, #STACK_LOW]
    ldp x2, x9, [x6, #FRAME_SP]                 /* and the return address */
    ldr w3, [x6, #FRAME_SIZE]
    cmp x8, x1
    add x1, x8, x3
    ccmp x1, x2, #2, hs                         /* higher, if it is below the floor */
    b.hi 8f
    tbnz w3, #SLED_AARCH64_RETURN_ELSEWHERE_BIT, 6f
3:  sub x2, x2, x3
    ldr w2, [x2]
    cmp w2, w9
    b.ne 8f
4:  ldr x13, [x30, #STUB_TAG]                   /* and the frame size */
    adrp x1, function_pages
    add x1, x1, :lo12:function_pages
    ubfx w2, w13, #PAGE_ID_BITS, #SLED_EVENT_VALUE_BITS - PAGE_ID_BITS
    ldr x1, [x1, x2, lsl #3]
    and w2, w13, #(1 << PAGE_ID_BITS) - 1
    ldr x3, [x1, x2, lsl #3]
    cbz x3, 8f
    ENTER_SINK \vectors
    ldr x30, [x8, #-8]
    hint 7                                      /* xpaclri */
    ldr w1, [x4, #IN_TASKS(TASKS_OPEN)]
    add w1, w1, #1
    stp x8, x30, [x6, #FRAME_STRIDE + FRAME_SP]
    stp x1, x13, [x6, #FRAME_STRIDE + FRAME_STAMP]
    add w12, w12, #1
    str w12, [x5, #STACK_DEPTH]
    str w1, [x4, #IN_TASKS(TASKS_OPEN)]
    add x1, x29, #IDS
    add x2, x29, #IDS + 24
    stp xzr, xzr, [x1]
    stp xzr, xzr, [x1, #16]
    stp xzr, xzr, [x1, #32]
    blr x7
    FINISH \vectors
6:  tbnz w3, #SLED_AARCH64_RETURN_UNKNOWN_BIT, 4b
    and w3, w3, #SLED_AARCH64_RETURN_DEPTH_MASK
    b 3b
    GIVE_UP itt_\set\()_entry
    END itt_fast_\set\()_entry
.endm

.macro EXIT set, vectors
    TRAMPOLINE itt_fast_\set\()_exit
    BEGIN CALLS_TASK_END, \vectors
    ldr x1, [x6, #FRAME_SP]
    ldr w2, [x30, #STUB_TAG]
    ldr w3, [x6, #FRAME_TAG]
    eor w2, w2, w3
    tst w2, #0x80000000 | SLED_EVENT_VALUE_MASK
    ccmp x1, x8, #0, eq
    b.ne 8f
    ldp w13, w2, [x4, #IN_TASKS(TASKS_OPEN)]    /* and the barrier */
    ldur x3, [x6, #FRAME_STAMP - FRAME_STRIDE]
    cmp w13, w2
    ccmp x13, x3, #0, hi
    b.ls 8f
    ENTER_SINK \vectors
    sub w12, w12, #1
    str w12, [x5, #STACK_DEPTH]
    sub w13, w13, #1
    str w13, [x4, #IN_TASKS(TASKS_OPEN)]
    blr x7
    FINISH \vectors
    GIVE_UP itt_\set\()_exit
    END itt_fast_\set\()_exit
.endm

.macro FAST_PATH set, vectors
    ENTRY \set, \vectors
    EXIT \set, \vectors
    .set itt_fast_\set\()_landing, itt_\set\()_landing
.endm

FAST_PATH general, 0
FAST_PATH narrow, 1

TRAMPOLINES itt_fast_trampolines
    SEPARATE itt_fast_general, callout_general
    SEPARATE itt_fast_narrow, callout_narrow
    SHARED callout_wide
    SHARED callout_wide
    SHARED callout_wide

/* As deferral_is_own_call, for a hit that is too near the guard for a signal's frame to lie between. */
.macro SIFT set
    TRAMPOLINE callout_fast_\set
    stp x0, x1, [sp, #-16]!
    .cfi_adjust_cfa_offset 16
    LOAD_THREAD x17, x0
    cbz x17, 9f
    ldr x0, [x17, #TASKS_HANDLER_SP]
    cbnz x0, 9f
    ldr x17, [x17, #TASKS_GUARD]
    add x0, sp, #16 + PUSHED + 1
    sub x0, x17, x0
    cmp x0, #LEAST_SIGNAL_FRAME - 1
    b.hs 9f
    ldr x17, [x17]
    ldr x0, =GUARD_MARK
    cmp x17, x0
    b.ne 9f
    .cfi_remember_state
    ldp x0, x1, [sp], #16
    .cfi_adjust_cfa_offset -16
    ret
    .cfi_restore_state
9:  ldp x0, x1, [sp], #16
    .cfi_adjust_cfa_offset -16
    b callout_\set
    .ltorg
    END callout_fast_\set
.endm

.irp set, general, narrow, wide
    SIFT \set
.endr

TRAMPOLINES callout_fast_trampolines
    SHARED callout_fast_general
    SHARED callout_fast_narrow
    SHARED callout_fast_wide
    SHARED callout_fast_wide
    SHARED callout_fast_wide
