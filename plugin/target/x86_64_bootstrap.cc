/* The bootstrap's instructions on x86-64. bootstrap.cc defines the names that they use. */
#include "target/target.h"

namespace sled
{
namespace target
{
namespace
{

/* Both hooks keep errno's address in %rbx and its value in %ebp. %r12 is the environment that the
   constructor was passed, or null. */
const char *const hooks = R"(
	.type sled_bootstrap, @function
sled_bootstrap:
	.cfi_startproc
.Lsled_destructor:
	endbr64
	mov $.Lsled_unloading, %eax
	jmp .Lsled_notify
.Lsled_constructor:
	endbr64
	mov %edi, %edi
	lea 8(%rsi,%rdi,8), %rsi
	xor %eax, %eax
	cmp %rsi, %rdx
	cmovne %rax, %rdx
	mov $.Lsled_loaded, %eax
.Lsled_notify:
	xchg %eax, .Lsled_change(%rip)
	push %rbx
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbx, 0
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	push %r12
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %r12, 0
	mov %rdx, %r12
	lea .Lsled_spare_errno(%rip), %rax
	mov .Lsled_errno_location@GOTPCREL(%rip), %rcx
	jrcxz .Lsled_save_errno
	call *%rcx
.Lsled_save_errno:
	mov %rax, %rbx
	mov (%rbx), %ebp
	cmpl $.Lsled_loaded, .Lsled_change(%rip)
	jne .Lsled_call_entry
	cmpq $0, .Lsled_entry(%rip)
	jne .Lsled_call_entry
	mov %r12, %rdi
	call sled_bootstrap_find
	test %rax, %rax
	jz .Lsled_call_entry
	mov %rax, .Lsled_entry(%rip)
.Lsled_call_entry:
	mov .Lsled_entry(%rip), %rcx
	jrcxz .Lsled_restore_errno
	lea .Lsled_descriptor(%rip), %rdi
	mov .Lsled_change(%rip), %esi
	call *%rcx
.Lsled_restore_errno:
	mov %ebp, (%rbx)
	pop %r12
	.cfi_adjust_cfa_offset -8
	.cfi_restore %r12
	pop %rbp
	.cfi_adjust_cfa_offset -8
	.cfi_restore %rbp
	pop %rbx
	.cfi_adjust_cfa_offset -8
	.cfi_restore %rbx
	ret
	.cfi_endproc
	.size sled_bootstrap, .-sled_bootstrap
)";

/* Returns the runtime's entry point, or null. It keeps dlsym at (%rsp), dlmopen at 8(%rsp), a block
   at 16(%rsp), and what to say if it fails at 24(%rsp). 5 is RTLD_LAZY | RTLD_NOLOAD, 0x102 is
   RTLD_NOW | RTLD_GLOBAL, and system call 1 is write. */
const char *const finder = R"(
	.type sled_bootstrap_find, @function
sled_bootstrap_find:
	.cfi_startproc
	sub $40, %rsp
	.cfi_adjust_cfa_offset 40
	mov .Lsled_linked_entry@GOTPCREL(%rip), %rax
	test %rax, %rax
	jnz .Lsled_return
	lea .Lsled_isolated(%rip), %rax
	mov .Lsled_environ@GOTPCREL(%rip), %rcx
	jrcxz .Lsled_search
	mov (%rcx), %rdi
	lea .Lsled_missing(%rip), %rax
.Lsled_search:
	mov %rax, 24(%rsp)
	test %rdi, %rdi
	jz .Lsled_return_null
.Lsled_next_variable:
	mov (%rdi), %rsi
	test %rsi, %rsi
	jz .Lsled_return_null
	add $8, %rdi
	lea .Lsled_variable(%rip), %rdx
.Lsled_next_letter:
	movzbl (%rdx), %ecx
	jrcxz .Lsled_name_ends
	cmp %cl, (%rsi)
	jne .Lsled_next_variable
	inc %rsi
	inc %rdx
	jmp .Lsled_next_letter
.Lsled_name_ends:
	cmpb $0x3d, (%rsi)
	jne .Lsled_next_variable
	cmpb $0, 1(%rsi)
	je .Lsled_return_null

	mov .Lsled_secure_getenv@GOTPCREL(%rip), %rax
	test %rax, %rax
	jz .Lsled_complain
	lea .Lsled_variable(%rip), %rdi
	call *%rax
	lea .Lsled_privileged(%rip), %rsi
	test %rax, %rax
	jz .Lsled_write

	mov .Lsled_dlsym@GOTPCREL(%rip), %rax
	test %rax, %rax
	jz .Lsled_complain
	mov %rax, (%rsp)
	xor %edi, %edi
	lea .Lsled_dlmopen(%rip), %rsi
	call *%rax
	test %rax, %rax
	jz .Lsled_static
	mov %rax, 8(%rsp)

	xor %edi, %edi
	lea .Lsled_malloc(%rip), %rsi
	call *(%rsp)
	mov $1, %edi
	call *%rax
	mov %rax, 16(%rsp)
	xor %edi, %edi
	lea .Lsled_free(%rip), %rsi
	call *(%rsp)
	mov 16(%rsp), %rdi
	call *%rax

	xor %edi, %edi
	lea .Lsled_libc(%rip), %rsi
	mov $5, %edx
	call *8(%rsp)
	test %rax, %rax
	jnz .Lsled_open
	lea .Lsled_isolated(%rip), %rax
	mov %rax, 24(%rsp)
	jmp .Lsled_failed

.Lsled_open:
	xor %edi, %edi
	lea .Lsled_soname(%rip), %rsi
	mov $0x102, %edx
	call *8(%rsp)
	test %rax, %rax
	.if .Lsled_soname - .Lsled_path
	jnz .Lsled_opened
	xor %edi, %edi
	lea .Lsled_path(%rip), %rsi
	mov $0x102, %edx
	call *8(%rsp)
	test %rax, %rax
	.endif
	jz .Lsled_failed
.Lsled_opened:
	mov %rax, %rdi
	lea .Lsled_entry_name(%rip), %rsi
	call *(%rsp)
	test %rax, %rax
	jnz .Lsled_return

.Lsled_failed:
	xor %edi, %edi
	lea .Lsled_free(%rip), %rsi
	call *(%rsp)
	jmp .Lsled_complain
.Lsled_static:
	mov .Lsled_dlerror@GOTPCREL(%rip), %rcx
	jrcxz .Lsled_complain
	call *%rcx
.Lsled_complain:
	mov 24(%rsp), %rsi
.Lsled_write:
	movzbl (%rsi), %edx
	inc %rsi
	mov $2, %edi
	mov $1, %eax
	syscall
.Lsled_return_null:
	xor %eax, %eax
.Lsled_return:
	add $40, %rsp
	.cfi_adjust_cfa_offset -40
	ret
	.cfi_endproc
	.size sled_bootstrap_find, .-sled_bootstrap_find
)";

} // namespace

std::string bootstrap_code()
{
    std::string code = std::string(hooks) + finder;

    if (ASSEMBLER_DIALECT != ASM_INTEL)
        return code;
    return "\t.att_syntax prefix\n" + code + "\t.intel_syntax noprefix\n";
}

} // namespace target
} // namespace sled
