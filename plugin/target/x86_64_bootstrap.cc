/* The constructor and destructor that introduce a module to the runtime. They are one COMDAT group
   in every object, and reach libc only through weak references, so any kind of program links. */
#include "target/target.h"

#include "format/module.h"
#include "text.h"

namespace sled
{
namespace target
{
namespace
{

/* .weakref, unlike .weak, leaves the unit's own references to these names strong. */
const char *const imports = R"(
	.weakref .Lsled_errno_location, __errno_location
	.weakref .Lsled_getenv, secure_getenv
	.weakref .Lsled_dlsym, dlsym
	.weakref .Lsled_dlerror, dlerror
	.weakref .Lsled_linked_entry, )" SLED_MODULE_ENTRY_NAME "\n";

/* Both hooks keep errno's address in %rbx and its value in %ebp, and the change in %r12d. */
const char *const hooks = R"(
	.type sled_bootstrap, @function
sled_bootstrap:
	.cfi_startproc
.Lsled_destructor:
	endbr64
	mov $.Lsled_unloading, %edi
	jmp .Lsled_notify
.Lsled_constructor:
	endbr64
	mov $.Lsled_loaded, %edi
.Lsled_notify:
	push %rbx
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbx, 0
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	push %r12
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %r12, 0
	mov %edi, %r12d
	lea .Lsled_spare_errno(%rip), %rax
	mov .Lsled_errno_location@GOTPCREL(%rip), %rcx
	jrcxz .Lsled_save_errno
	call *%rcx
.Lsled_save_errno:
	mov %rax, %rbx
	mov (%rbx), %ebp
	cmp $.Lsled_loaded, %r12d
	jne .Lsled_call_entry
	call sled_bootstrap_find
	mov %rax, .Lsled_entry(%rip)
.Lsled_call_entry:
	mov .Lsled_entry(%rip), %rcx
	jrcxz .Lsled_restore_errno
	lea .Lsled_descriptor(%rip), %rdi
	mov %r12d, %esi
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

/* Returns the runtime's entry point, or null. dlopen, kept at (%rsp), is looked up because naming
   it makes static links warn. 0x102 is RTLD_NOW | RTLD_GLOBAL, and system call 1 is write. */
const char *const finder = R"(
	.type sled_bootstrap_find, @function
sled_bootstrap_find:
	.cfi_startproc
	push %rax
	.cfi_adjust_cfa_offset 8
	mov .Lsled_linked_entry@GOTPCREL(%rip), %rax
	test %rax, %rax
	jnz .Lsled_return
	mov .Lsled_getenv@GOTPCREL(%rip), %rax
	test %rax, %rax
	jz .Lsled_return
	lea .Lsled_variable(%rip), %rdi
	call *%rax
	test %rax, %rax
	jz .Lsled_return
	cmpb $0, (%rax)
	je .Lsled_return_null
	mov .Lsled_dlsym@GOTPCREL(%rip), %rax
	test %rax, %rax
	jz .Lsled_complain
	xor %edi, %edi
	lea .Lsled_dlopen(%rip), %rsi
	call *%rax
	test %rax, %rax
	jz .Lsled_failed
	mov %rax, (%rsp)
	lea .Lsled_soname(%rip), %rdi
	mov $0x102, %esi
	call *%rax
	test %rax, %rax
	.if .Lsled_soname - .Lsled_path
	jnz .Lsled_opened
	lea .Lsled_path(%rip), %rdi
	mov $0x102, %esi
	call *(%rsp)
	test %rax, %rax
	.endif
	jz .Lsled_failed
.Lsled_opened:
	mov %rax, %rdi
	lea .Lsled_entry_name(%rip), %rsi
	mov .Lsled_dlsym@GOTPCREL(%rip), %rax
	call *%rax
	test %rax, %rax
	jnz .Lsled_return
.Lsled_failed:
	mov .Lsled_dlerror@GOTPCREL(%rip), %rcx
	jrcxz .Lsled_complain
	call *%rcx
.Lsled_complain:
	mov $1, %eax
	mov $2, %edi
	lea .Lsled_complaint(%rip), %rsi
	mov $.Lsled_complaint_end - .Lsled_complaint, %edx
	syscall
.Lsled_return_null:
	xor %eax, %eax
.Lsled_return:
	pop %rcx
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.size sled_bootstrap_find, .-sled_bootstrap_find
)";

const char *const variables = R"(
	.balign 8
.Lsled_entry:
	.zero 8
.Lsled_spare_errno:
	.zero 4
)";

/* The path runs on into the soname. */
std::string constants(const std::string &descriptor, const std::string &runtime_folder)
{
    return "\t.balign 4\n.Lsled_descriptor:\n" + descriptor + ".Lsled_path:\t.ascii " +
           quoted(runtime_folder.empty() ? "" : runtime_folder + "/") +
           "\n.Lsled_soname:\t.string \"" SLED_RUNTIME_SONAME "\"\n"
           ".Lsled_variable:\t.string \"" SLED_OPTIONS_VARIABLE "\"\n"
           ".Lsled_entry_name:\t.string \"" SLED_MODULE_ENTRY_NAME "\"\n"
           ".Lsled_dlopen:\t.string \"dlopen\"\n"
           ".Lsled_complaint:\t.ascii \"sled: cannot load " SLED_RUNTIME_SONAME
           "; put its folder in LD_LIBRARY_PATH, or link a static program with -lsled. "
           "Running untraced.\\n\"\n"
           ".Lsled_complaint_end:\n";
}

void write_section(const char *name, const char *flags, const char *type, const std::string &text)
{
    fprintf(asm_out_file, "\t.pushsection %s,\"%sG\",@%s,sled.bootstrap,comdat\n%s\t.popsection\n",
            name, flags, type, text.c_str());
}

} // namespace

void write_bootstrap(const std::string &descriptor, const std::string &runtime_folder)
{
    const bool is_intel_syntax = ASSEMBLER_DIALECT == ASM_INTEL;

    if (is_intel_syntax)
        fputs("\t.att_syntax prefix\n", asm_out_file);
    fprintf(asm_out_file, "%s\t.set .Lsled_loaded, %d\n\t.set .Lsled_unloading, %d\n", imports,
            SLED_MODULE_LOADED, SLED_MODULE_UNLOADING);
    write_section(".rodata.sled.bootstrap", "a", "progbits", constants(descriptor, runtime_folder));
    write_section(".bss.sled.bootstrap", "aw", "nobits", variables);
    write_section(".text.sled.bootstrap", "ax", "progbits", std::string(hooks) + finder);
    /* Priority 0 is the first constructor to run, and the last destructor. */
    write_section(".init_array.00000", "aw", "init_array",
                  "\t.balign 8\n\t.quad .Lsled_constructor\n");
    write_section(".fini_array.00000", "aw", "fini_array",
                  "\t.balign 8\n\t.quad .Lsled_destructor\n");
    if (is_intel_syntax)
        fputs("\t.intel_syntax noprefix\n", asm_out_file);
}

} // namespace target
} // namespace sled
