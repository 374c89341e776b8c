/* An optional copy of the commonest cases of callout/itt_backend.c, which must tell the collector the
   same. Anything unusual goes there, with nothing changed but the frame above the top and the count
   of untimed events.

   %r8  the thread     %r9  its shadow stack     %rdx  the top frame     %rdi  the domain
   %r10 the collector's function     %rsi  0, then the name     %rax, %rcx, %r11  scratch

   A leaf may be called on a stack that is not aligned. Each route has a copy for either case, and so
   needs no frame pointer. */
#include "assembly.inc"
#include "callout/layout.h"
#include "common/abi/event.h"

/* From %rsp up: task_begin's two ids, these, and any vector registers. `size` is the whole. */
#define GUARD 48(%rsp)
#define ERROR_NUMBER 56(%rsp)
#define MXCSR 60(%rsp)
#define X87_CONTROL 64(%rsp)
#define GENERAL 72
#define VECTORS 144

#define TAG size(%rsp)
#define PUSHED_FRAME_SIZE size+8(%rsp)

.macro LOAD_THREAD register
    mov hot@gottpoff(%rip), \register
    mov %fs:HOT_THREAD(\register), \register
.endm

.macro MOVE_GENERAL save
    .set place, GENERAL
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    .if \save
    mov %\register, place(%rsp)
    .else
    mov place(%rsp), %\register
    .endif
    .set place, place + 8
    .endr
.endm

.macro MOVE_VECTORS save
    .if vectors
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .if \save
    movaps %xmm\n, VECTORS+16*\n(%rsp)
    .else
    movaps VECTORS+16*\n(%rsp), %xmm\n
    .endif
    .endr
    .endif
.endm

/* As go_straight. Leaves by 8 with the guard, and by 9 without. */
.macro BEGIN function
    sub $size, %rsp
    .cfi_adjust_cfa_offset size
    MOVE_GENERAL 1
    LOAD_THREAD %r8
    test %r8, %r8
    jz 9f
    mov TASKS_GUARD(%r8), %rsi
    test %rsi, %rsi
    jnz 9f
    lea GUARD, %rax
    movq $GUARD_MARK, GUARD
    mov %rax, TASKS_GUARD(%r8)
    mov process(%rip), %eax
    cmp %rax, THREAD_CALLOUT_REVISION(%r8)      /* and that callout_is_unusual is 0 */
    jne 8f
    subl $1, TASKS_UNTIMED(%r8)
    js 8f
    mov calls_domain(%rip), %rdi
    cmp %esi, DOMAIN_FLAGS(%rdi)
    je 8f
    mov itt+\function(%rip), %r10
    test %r10, %r10
    jz 8f
    mov THREAD_STACK(%r8), %r9
    mov STACK_DEPTH(%r9), %r11d
    imul $FRAME_STRIDE, %r11, %rdx
    add STACK_FRAMES(%r9), %rdx
.endm

/* As enter_sink. */
.macro ENTER_SINK
    MOVE_VECTORS 1
    stmxcsr MXCSR
    fnstcw X87_CONTROL
    mov TASKS_ERROR_NUMBER(%r8), %rax
    mov (%rax), %eax
    mov %eax, ERROR_NUMBER
    mov TASKS_CANCELLATION_WORD(%r8), %rax
    cmp %esi, (%rax)
    jne 7f
1:
.endm

/* Its rare half, out of line. */
.macro HOLD
7:  .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    lea THREAD_TASKS(%r8), %rdi
    call outlets_hold
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp 1b
.endm

/* As leave_callout and finish_straight. Loading MXCSR from where it has just been stored would make
   each callout wait for the one before, so it is loaded from an older copy that compares equal. */
.macro FINISH pushed, otherwise
    LOAD_THREAD %rdi
    mov TASKS_ERROR_NUMBER(%rdi), %rax
    mov ERROR_NUMBER, %ecx
    mov MXCSR, %edx
    cmp %ecx, (%rax)
    jne 3f
    cmp %edx, TASKS_USUAL_MODES(%rdi)
    jne 3f
4:  ldmxcsr TASKS_USUAL_MODES(%rdi)
    movq $0, TASKS_GUARD(%rdi)
    movzwl TASKS_CANCELLATION(%rdi), %eax
    or TASKS_QUEUE(%rdi), %rax
    jnz 5f
2:  fldcw X87_CONTROL
    MOVE_VECTORS 0
    MOVE_GENERAL 0
    .cfi_remember_state
    RETURN_PAST (size+\pushed)
    .cfi_restore_state
3:  mov %ecx, (%rax)
    mov %edx, TASKS_USUAL_MODES(%rdi)
    jmp 4b
5:  call callout_finish
    ldmxcsr MXCSR
    jmp 2b
    HOLD
8:  movq $0, TASKS_GUARD(%r8)
9:  MOVE_GENERAL 0
    add $size, %rsp
    .cfi_adjust_cfa_offset -size
    jmp \otherwise
.endm

.macro ENTRY pushed, sp, otherwise
    BEGIN CALLS_TASK_BEGIN
    cmp STACK_CAPACITY(%r9), %r11d
    jae 8f
    cmp %esi, STACK_SIGNAL_DEPTH(%r9)
    jne 8f
    lea size+\sp(%rsp), %rax
    cmp STACK_LOW(%r9), %rax
    jb 8f
    mov %rax, FRAME_STRIDE+FRAME_SP(%rdx)
    mov FRAME_SIZE(%rdx), %ecx
    add %rcx, %rax
    mov FRAME_SP(%rdx), %rcx
    cmp %rcx, %rax
    ja 8f
    mov (%rcx), %rax
    cmp FRAME_RETURN_ADDRESS(%rdx), %rax
    jne 8f
    mov size+\sp(%rsp), %rax
    mov %rax, FRAME_STRIDE+FRAME_RETURN_ADDRESS(%rdx)
    mov PUSHED_FRAME_SIZE, %eax
    mov %eax, FRAME_STRIDE+FRAME_SIZE(%rdx)
    mov TAG, %eax
    mov %eax, FRAME_STRIDE+FRAME_TAG(%rdx)
    mov %eax, %ecx
    shr $PAGE_ID_BITS, %ecx
    lea function_pages-ENTRY_PAGE_BIAS(%rip), %r11
    mov (%r11, %rcx, 8), %rcx
    and $(1 << PAGE_ID_BITS) - 1, %eax
    mov (%rcx, %rax, 8), %rcx
    test %rcx, %rcx
    jz 8f
    ENTER_SINK
    mov TASKS_OPEN(%r8), %eax
    inc %eax
    mov %rax, FRAME_STRIDE+FRAME_STAMP(%rdx)
    incl STACK_DEPTH(%r9)
    mov %eax, TASKS_OPEN(%r8)
    xorps %xmm0, %xmm0
    movaps %xmm0, (%rsp)
    movaps %xmm0, 16(%rsp)
    movaps %xmm0, 32(%rsp)
    mov %rcx, %rsi
    call *%r10
    FINISH \pushed, \otherwise
.endm

.macro EXIT pushed, sp, otherwise
    BEGIN CALLS_TASK_END
    lea size+\sp(%rsp), %rax
    cmp FRAME_SP(%rdx), %rax
    jne 8f
    mov TAG, %eax
    xor FRAME_TAG(%rdx), %eax
    test $0x80000000 | SLED_EVENT_VALUE_MASK, %eax
    jnz 8f
    mov TASKS_OPEN(%r8), %ecx
    cmp TASKS_BARRIER(%r8), %ecx
    jbe 8f
    cmp FRAME_STAMP-FRAME_STRIDE(%rdx), %rcx
    jbe 8f
    ENTER_SINK
    dec %r11d
    mov %r11d, STACK_DEPTH(%r9)
    dec %ecx
    mov %ecx, TASKS_OPEN(%r8)
    call *%r10
    FINISH \pushed, \otherwise
.endm

.macro FAST_ROUTE set, route, body, pushed, sp
    FUNCTION itt_fast_\set\()_\route, \pushed
    test $15, %spl
    jnz 6f
    .set size, VECTORS + 16 * 16 * vectors
    \body \pushed, \sp, itt_\set\()_\route
    .p2align 4
6:  test $7, %spl
    jnz itt_\set\()_\route
    .set size, size + 8
    \body \pushed, \sp, itt_\set\()_\route
    END itt_fast_\set\()_\route
.endm

.macro FAST_PATH set, has_vectors
    .set vectors, \has_vectors
    FAST_ROUTE \set, entry, ENTRY, ENTRY_PUSHED, ENTRY_SP
    FAST_ROUTE \set, return, EXIT, RETURN_PUSHED, RETURN_SP
    FAST_ROUTE \set, exit, EXIT, EXIT_PUSHED, EXIT_SP
    .set itt_fast_\set\()_landing, itt_\set\()_landing
    .set itt_fast_\set\()_tail, itt_\set\()_tail
.endm

FAST_PATH general, 0
FAST_PATH narrow, 1
TRAMPOLINES itt_fast_trampolines, itt_fast_general, itt_fast_narrow, callout_wide, callout_wide, callout_wide

/* As deferral_is_own_call, for a hit that is too near the guard for a signal's frame to lie between. */
.macro SIFT set, route, pushed, sp
    FUNCTION callout_fast_\set\()_\route, \pushed
    push %rax
    .cfi_adjust_cfa_offset 8
    LOAD_THREAD %rax
    test %rax, %rax
    jz 9f
    cmpq $0, TASKS_HANDLER_SP(%rax)
    jne 9f
    mov TASKS_GUARD(%rax), %rax
    sub %rsp, %rax
    sub $8+\sp+1, %rax
    cmp $LEAST_SIGNAL_FRAME-1, %rax
    jae 9f
    cmpq $GUARD_MARK, 8+\sp+1(%rsp, %rax)
    jne 9f
    .cfi_remember_state
    pop %rax
    .cfi_adjust_cfa_offset -8
    RETURN_PAST \pushed
    .cfi_restore_state
9:  pop %rax
    .cfi_adjust_cfa_offset -8
    jmp callout_\set\()_\route
    END callout_fast_\set\()_\route
.endm

.irp set, general, narrow, wide
    SIFT \set, entry, ENTRY_PUSHED, ENTRY_SP
    SIFT \set, return, RETURN_PUSHED, RETURN_SP
    SIFT \set, exit, EXIT_PUSHED, EXIT_SP
    SIFT \set, landing, LANDING_PUSHED, LANDING_SP
    .set callout_fast_\set\()_tail, callout_fast_\set\()_exit
.endr
TRAMPOLINES callout_fast_trampolines, callout_fast_general, callout_fast_narrow, callout_fast_wide, callout_fast_wide, callout_fast_wide
