/* The bootstrap's instructions on AArch64. bootstrap.cc defines the names that they use. */
#include "target/target.h"

namespace sled
{
namespace target
{
namespace
{

/* Both hooks keep errno's address in x19 and its value in w20, and the change in w21. [sp, #40] is
   the environment that the constructor was passed, or null. `hint 34` is `bti c`, in a form that
   every assembler takes. */
const char *const hooks = R"(
	.balign 4
	.type sled_bootstrap, %function
sled_bootstrap:
	.cfi_startproc
.Lsled_destructor:
	hint 34
	mov w0, #.Lsled_unloading
	b .Lsled_notify
.Lsled_constructor:
	hint 34
	add x1, x1, w0, uxtw #3
	add x1, x1, #8
	cmp x1, x2
	csel x2, x2, xzr, eq
	mov w0, #.Lsled_loaded
.Lsled_notify:
	stp x29, x30, [sp, #-48]!
	.cfi_def_cfa_offset 48
	.cfi_rel_offset x29, 0
	.cfi_rel_offset x30, 8
	mov x29, sp
	stp x19, x20, [sp, #16]
	stp x21, x2, [sp, #32]
	.cfi_rel_offset x19, 16
	.cfi_rel_offset x20, 24
	.cfi_rel_offset x21, 32
	mov w21, w0
	adrp x1, .Lsled_change
	str w0, [x1, :lo12:.Lsled_change]
	dmb ish
	adrp x0, .Lsled_spare_errno
	add x0, x0, :lo12:.Lsled_spare_errno
	adrp x1, :got:.Lsled_errno_location
	ldr x1, [x1, :got_lo12:.Lsled_errno_location]
	cbz x1, .Lsled_save_errno
	blr x1
.Lsled_save_errno:
	mov x19, x0
	ldr w20, [x19]
	cmp w21, #.Lsled_loaded
	b.ne .Lsled_call_entry
	adrp x1, .Lsled_entry
	ldr x1, [x1, :lo12:.Lsled_entry]
	cbnz x1, .Lsled_call_entry
	ldr x0, [sp, #40]
	bl sled_bootstrap_find
	cbz x0, .Lsled_call_entry
	adrp x1, .Lsled_entry
	str x0, [x1, :lo12:.Lsled_entry]
.Lsled_call_entry:
	adrp x2, .Lsled_entry
	ldr x2, [x2, :lo12:.Lsled_entry]
	cbz x2, .Lsled_restore_errno
	adrp x0, .Lsled_descriptor
	add x0, x0, :lo12:.Lsled_descriptor
	mov w1, w21
	blr x2
.Lsled_restore_errno:
	str w20, [x19]
	ldp x19, x20, [sp, #16]
	ldr x21, [sp, #32]
	ldp x29, x30, [sp], #48
	.cfi_restore x19, x20, x21, x29, x30
	.cfi_def_cfa_offset 0
	ret
	.cfi_endproc
	.size sled_bootstrap, .-sled_bootstrap
)";

/* Returns the runtime's entry point, or null. It keeps dlsym at [sp, #16], dlmopen at [sp, #24], a
   block at [sp, #32], and what to say if it fails at [sp, #40]. 5 is RTLD_LAZY | RTLD_NOLOAD, 0x102
   is RTLD_NOW | RTLD_GLOBAL, and system call 64 is write. */
const char *const finder = R"(
	.type sled_bootstrap_find, %function
sled_bootstrap_find:
	.cfi_startproc
	stp x29, x30, [sp, #-48]!
	.cfi_def_cfa_offset 48
	.cfi_rel_offset x29, 0
	.cfi_rel_offset x30, 8
	mov x29, sp
	mov x4, x0
	adrp x0, :got:.Lsled_linked_entry
	ldr x0, [x0, :got_lo12:.Lsled_linked_entry]
	cbnz x0, .Lsled_return
	adrp x1, .Lsled_isolated
	add x1, x1, :lo12:.Lsled_isolated
	adrp x2, :got:.Lsled_environ
	ldr x2, [x2, :got_lo12:.Lsled_environ]
	cbz x2, .Lsled_search
	ldr x4, [x2]
	adrp x1, .Lsled_missing
	add x1, x1, :lo12:.Lsled_missing
.Lsled_search:
	str x1, [sp, #40]
	cbz x4, .Lsled_return
.Lsled_next_variable:
	ldr x1, [x4], #8
	cbz x1, .Lsled_return
	adrp x2, .Lsled_variable
	add x2, x2, :lo12:.Lsled_variable
.Lsled_next_letter:
	ldrb w3, [x1], #1
	ldrb w5, [x2], #1
	cbz w5, .Lsled_name_ends
	cmp w3, w5
	b.eq .Lsled_next_letter
	b .Lsled_next_variable
.Lsled_name_ends:
	cmp w3, #0x3d
	b.ne .Lsled_next_variable
	ldrb w3, [x1]
	cbz w3, .Lsled_return

	adrp x3, :got:.Lsled_secure_getenv
	ldr x3, [x3, :got_lo12:.Lsled_secure_getenv]
	cbz x3, .Lsled_complain
	adrp x0, .Lsled_variable
	add x0, x0, :lo12:.Lsled_variable
	blr x3
	adrp x1, .Lsled_privileged
	add x1, x1, :lo12:.Lsled_privileged
	cbz x0, .Lsled_write

	adrp x3, :got:.Lsled_dlsym
	ldr x3, [x3, :got_lo12:.Lsled_dlsym]
	cbz x3, .Lsled_complain
	str x3, [sp, #16]
	mov x0, #0
	adrp x1, .Lsled_dlmopen
	add x1, x1, :lo12:.Lsled_dlmopen
	blr x3
	cbz x0, .Lsled_static
	str x0, [sp, #24]

	mov x0, #0
	adrp x1, .Lsled_malloc
	add x1, x1, :lo12:.Lsled_malloc
	ldr x3, [sp, #16]
	blr x3
	mov x3, x0
	mov x0, #1
	blr x3
	str x0, [sp, #32]
	mov x0, #0
	adrp x1, .Lsled_free
	add x1, x1, :lo12:.Lsled_free
	ldr x3, [sp, #16]
	blr x3
	mov x3, x0
	ldr x0, [sp, #32]
	blr x3

	mov x0, #0
	adrp x1, .Lsled_libc
	add x1, x1, :lo12:.Lsled_libc
	mov w2, #5
	ldr x3, [sp, #24]
	blr x3
	cbnz x0, .Lsled_open
	adrp x1, .Lsled_isolated
	add x1, x1, :lo12:.Lsled_isolated
	str x1, [sp, #40]
	b .Lsled_failed

.Lsled_open:
	mov x0, #0
	adrp x1, .Lsled_soname
	add x1, x1, :lo12:.Lsled_soname
	mov w2, #0x102
	ldr x3, [sp, #24]
	blr x3
	.if .Lsled_soname - .Lsled_path
	cbnz x0, .Lsled_opened
	mov x0, #0
	adrp x1, .Lsled_path
	add x1, x1, :lo12:.Lsled_path
	mov w2, #0x102
	ldr x3, [sp, #24]
	blr x3
	.endif
	cbz x0, .Lsled_failed
.Lsled_opened:
	adrp x1, .Lsled_entry_name
	add x1, x1, :lo12:.Lsled_entry_name
	ldr x3, [sp, #16]
	blr x3
	cbnz x0, .Lsled_return

.Lsled_failed:
	mov x0, #0
	adrp x1, .Lsled_free
	add x1, x1, :lo12:.Lsled_free
	ldr x3, [sp, #16]
	blr x3
	b .Lsled_complain
.Lsled_static:
	adrp x0, :got:.Lsled_dlerror
	ldr x0, [x0, :got_lo12:.Lsled_dlerror]
	cbz x0, .Lsled_complain
	blr x0
.Lsled_complain:
	ldr x1, [sp, #40]
.Lsled_write:
	ldrb w2, [x1], #1
	mov x0, #2
	mov x8, #64
	svc #0
	mov x0, #0
.Lsled_return:
	ldp x29, x30, [sp], #48
	.cfi_restore x29, x30
	.cfi_def_cfa_offset 0
	ret
	.cfi_endproc
	.size sled_bootstrap_find, .-sled_bootstrap_find
)";

} // namespace

std::string bootstrap_code()
{
    return std::string(hooks) + finder;
}

} // namespace target
} // namespace sled
