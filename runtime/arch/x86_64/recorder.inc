/* The parts of the recorder's fast path. A check that fails goes on at the next label 9.

   %rsi  the cursor     %rcx  its slot     %rdx  the top frame, then the event     %rax  scratch

   Little overlaps with rdtsc, so each instruction counts, and so does each load that another waits
   for. */
#include "assembly.inc"
#include "common/abi/event.h"

#define SAVED 32
#define SAVED_RSI (%rsp)
#define SAVED_RCX 8(%rsp)
#define SAVED_RDX 16(%rsp)
#define SAVED_RAX 24(%rsp)
#define TAG SAVED(%rsp)
#define PUSHED_FRAME_SIZE SAVED+8(%rsp)

    .section .rodata
    .p2align 3
step_in:
    .quad 1 + (FRAME_STRIDE << 32)
step_out:
    .quad 1 - (FRAME_STRIDE << 32)

/* A library cannot be linked with the offset of `hot` from %fs, and to load it would take a register
   and time. So recorder/routes.c writes it into the instruction just before this. */
.macro HOT_USE field
.Lhot_use\@:
    .pushsection .rodata.hot_uses, "a"
    .long .Lhot_use\@ - 4 - ., \field
    .popsection
.endm

.macro WITH_HOT operation, field, register
    \operation %fs:0, \register
    HOT_USE \field
.endm

.macro MOVE_CURSOR step
    add \step, %rsi
    mov %rsi, %fs:0
    HOT_USE HOT_CURSOR
.endm

.macro PUSH_REGISTER register
    push %\register
    .cfi_adjust_cfa_offset 8
.endm

.macro POP_REGISTER register
    pop %\register
    .cfi_adjust_cfa_offset -8
.endm

.macro SAVE
    .irp register, rax, rdx, rcx, rsi
    PUSH_REGISTER \register
    .endr
.endm

.macro RESTORE
    .irp register, rsi, rcx, rdx, rax
    POP_REGISTER \register
    .endr
.endm

.macro DONE pushed
    .cfi_remember_state
    RESTORE
    RETURN_PAST \pushed
    .cfi_restore_state
.endm

.macro GIVE_UP otherwise
    RESTORE
    jmp \otherwise
.endm

/* Leaves the top frame's offset in %rdx. */
.macro READ_CURSOR
    WITH_HOT mov, HOT_CURSOR, %rsi
    mov %rsi, %rdx
    shr $32, %rdx
.endm

.macro POINT_AT_SLOT
    movzwl %si, %ecx
    shl $3, %ecx
    WITH_HOT add, HOT_EVENTS, %rcx
.endm

/* A stale cursor may name any frame, so none is touched until the slot is found empty. */
.macro FIND_SLOT
    WITH_HOT add, HOT_FRAMES, %rdx
    POINT_AT_SLOT
    cmp %esi, (%rcx)
    jne 9f
.endm

/* As has_space_after, for two words. */
.macro CHECK_SPACE
    lea 1(%rsi), %eax
    cmp %eax, 8(%rcx)
    jne 9f
    inc %eax
    cmp %eax, 16(%rcx)
    jne 9f
.endm

/* At an entry, this is exactly `sp >= floor`. Other sleds push less, and may be a word or two lower. */
.macro CHECK_FLOOR
    WITH_HOT cmp, HOT_FLOOR, %rsp
    jbe 9f
.endm

/* Checks that `sp` is below the frame's own variables. */
.macro CHECK_BELOW frame, sp, otherwise=9f
    mov FRAME_SIZE(%\frame), %eax
    lea SAVED+\sp(%rsp, %rax), %rax
    cmp FRAME_SP(%\frame), %rax
    ja \otherwise
.endm

.macro CHECK_INTACT frame
    mov FRAME_SP(%\frame), %rax
    mov (%rax), %rax
    cmp FRAME_RETURN_ADDRESS(%\frame), %rax
    jne 9f
.endm

/* As frame_expects_entry, of the top frame. */
.macro CHECK_EXPECTS_ENTRY not_below=9f
    CHECK_FLOOR
    CHECK_BELOW rdx, ENTRY_SP, \not_below
    CHECK_INTACT rdx
.endm

.macro COMPARE_SP frame, sp
    lea SAVED+\sp(%rsp), %rax
    cmp FRAME_SP(%\frame), %rax
.endm

/* Sets the zero flag if the frame is the hit's function's, and has none of `flags`. */
.macro COMPARE_TAG frame, flags=0
    mov TAG, %eax
    xor FRAME_TAG(%\frame), %eax
    test $\flags | SLED_EVENT_VALUE_MASK, %eax
.endm

/* Checks that `under` or `depth` leave out every call below the top frame. */
.macro CHECK_HIDDEN
    mov %rsi, %rax
    shr $32, %rax
    WITH_HOT cmp, HOT_HIDDEN, %eax
    jb 9f
.endm

/* Above the top one, with the tag in %eax. */
.macro WRITE_FRAME
    mov %eax, FRAME_STRIDE+FRAME_TAG(%rdx)
    mov PUSHED_FRAME_SIZE, %eax
    mov %eax, FRAME_STRIDE+FRAME_SIZE(%rdx)
    lea SAVED+ENTRY_SP(%rsp), %rax
    mov %rax, FRAME_STRIDE+FRAME_SP(%rdx)
    mov SAVED+ENTRY_SP(%rsp), %rax
    mov %rax, FRAME_STRIDE+FRAME_RETURN_ADDRESS(%rdx)
.endm

.macro READ_counter
    rdtsc
.endm

.macro READ_monotonic
    call read_monotonic
.endm

/* Takes the time in %edx and %eax, and leaves the low half. LOOK_OUT holds the rest, out of line. */
.macro CHECK_KEY
    WITH_HOT xor, HOT_KEY, %edx
    cmp process(%rip), %edx
    jne 7f
6:
.endm

/* As lookout_is_clear, for a thread whose key is spoilt only by HOT_WATCHED. */
.macro LOOK_OUT otherwise=9f
7:  xor $HOT_WATCHED, %edx
    cmp process(%rip), %edx
    jne \otherwise
    WITH_HOT mov, HOT_THREAD, %rdx
    mov LOOKOUT_HEAD(%rdx), %rcx
    jrcxz 5f
    mov (%rcx), %ecx
    cmp LOOKOUT_SEEN(%rdx), %ecx
    jne \otherwise
    POINT_AT_SLOT
    jmp 6b
5:  cmp LOOKOUT_DEADLINE(%rdx), %eax
    ja \otherwise
    cmp LOOKOUT_DUE(%rdx), %eax
    ja \otherwise
    mov LOOKOUT_GAP(%rdx), %ecx
    add %eax, %ecx
    mov %ecx, LOOKOUT_DEADLINE(%rdx)
    POINT_AT_SLOT
    jmp 6b
.endm

/* Of the hit's tag, and the time in %rax. */
.macro MAKE_EVENT tag=TAG
    mov \tag, %edx
    shl $32, %rdx
    or %rax, %rdx
.endm

/* Appends the event in %rdx. A handler that came after the cursor was read has taken the slot, so
   times never go backwards. */
.macro COMMIT step, otherwise=9f
    mov %esi, %eax
    cmpxchg %rdx, (%rcx)
    jne \otherwise
    MOVE_CURSOR \step
.endm
