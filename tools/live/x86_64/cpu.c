/* x86-64's registers and signal frames, seen from another process. */
#include "live/cpu.h"

#include <cpuid.h>
#include <elf.h>
#include <linux/audit.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <ucontext.h>

enum {
    RED_ZONE = 128,
    SYSCALL_SIZE = 2,
    DIRECTION_FLAG = 1 << 10,
    LEGACY_AREA_SIZE = 512,
    XSAVE_HEADER_SIZE = 64,
    SOFTWARE_BYTES = 464, /* where the kernel describes the area */
    XSAVE_ALIGNMENT = 64,
    /* UC_FP_XSTATE and UC_SIGCONTEXT_SS. */
    CONTEXT_FLAGS = 3,
};

struct signal_frame {
    uint64_t return_address;
    ucontext_t context;
};

_Static_assert(sizeof(struct user_regs_struct) <= sizeof(struct cpu_registers), "they must fit");

const uint32_t cpu_audit_architecture = AUDIT_ARCH_X86_64;
const unsigned cpu_dwarf_sp = 7;

/* mov $SYS_rt_sigreturn, %rax; syscall */
const unsigned char cpu_signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
const size_t cpu_signal_return_size = sizeof cpu_signal_return;

/* syscall; test %rax, %rax; jle 1f; add %rax, RESULT(%rsp); 1: ret */
#define RESULT offsetof(struct signal_frame, context.uc_mcontext.gregs[REG_RAX])
const unsigned char cpu_add_transfer[] = {0x0f, 0x05, 0x48, 0x85,   0xc0, 0x7e, 0x08, 0x48,
                                          0x01, 0x84, 0x24, RESULT, 0,    0,    0,    0xc3};
const size_t cpu_syscall_size = SYSCALL_SIZE;

static struct user_regs_struct named(const struct cpu_registers *registers)
{
    struct user_regs_struct result;

    memcpy(&result, registers, sizeof result);
    return result;
}

static void store(struct cpu_registers *registers, struct user_regs_struct values)
{
    memcpy(registers, &values, sizeof values);
}

bool cpu_get(pid_t thread, struct cpu_registers *registers)
{
    return ptrace(PTRACE_GETREGS, thread, NULL, registers) == 0;
}

bool cpu_set(pid_t thread, const struct cpu_registers *registers)
{
    return ptrace(PTRACE_SETREGS, thread, NULL, registers) == 0;
}

bool cpu_get_extras(pid_t thread, struct cpu_extras *extras)
{
    struct iovec area = {extras->bytes, sizeof extras->bytes};

    if (ptrace(PTRACE_GETREGSET, thread, NT_X86_XSTATE, &area) != 0 &&
        ptrace(PTRACE_GETREGSET, thread, NT_PRFPREG, &area) != 0)
        return false;
    extras->size = area.iov_len;
    return extras->size < sizeof extras->bytes;
}

bool cpu_set_extras(pid_t thread, const struct cpu_extras *extras)
{
    struct iovec area = {(void *)extras->bytes, extras->size};

    return ptrace(PTRACE_SETREGSET, thread,
                  extras->size > LEGACY_AREA_SIZE ? NT_X86_XSTATE : NT_PRFPREG, &area) == 0;
}

uint64_t cpu_pc(const struct cpu_registers *registers)
{
    return named(registers).rip;
}

uint64_t cpu_sp(const struct cpu_registers *registers)
{
    return named(registers).rsp;
}

unsigned cpu_dwarf_registers(const struct cpu_registers *registers,
                             uint64_t values[CPU_MOST_REGISTERS])
{
    const struct user_regs_struct r = named(registers);
    const uint64_t ordered[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};

    memcpy(values, ordered, sizeof ordered);
    return sizeof ordered / sizeof *ordered;
}

struct cpu_syscall cpu_syscall_of(const struct cpu_registers *registers)
{
    const struct user_regs_struct r = named(registers);
    /* The kernel has moved it back to make the call again, so rax is the number and no result. */
    const bool is_rewound = r.rip + SYSCALL_SIZE == r.rcx;

    return (struct cpu_syscall){is_rewound ? -1 : (long)r.orig_rax,
                                {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9},
                                (int64_t)r.rax};
}

void cpu_set_result(struct cpu_registers *registers, int64_t result)
{
    struct user_regs_struct r = named(registers);

    r.rax = (uint64_t)result;
    store(registers, r);
}

void cpu_set_argument(struct cpu_registers *registers, size_t index, uint64_t value)
{
    struct user_regs_struct r = named(registers);
    unsigned long long *const arguments[CPU_ARGUMENTS] = {&r.rdi, &r.rsi, &r.rdx,
                                                          &r.r10, &r.r8,  &r.r9};

    *arguments[index] = value;
    store(registers, r);
}

void cpu_repeat_syscall(struct cpu_registers *registers, const struct cpu_syscall *call)
{
    struct user_regs_struct r = named(registers);

    r.rip -= SYSCALL_SIZE;
    r.orig_rax = UINT64_MAX;
    r.rax = (uint64_t)call->number;
    store(registers, r);
    for (size_t i = 0; i < CPU_ARGUMENTS; i++)
        cpu_set_argument(registers, i, call->arguments[i]);
}

void cpu_skip_syscall(struct cpu_registers *registers, uint64_t pc)
{
    struct user_regs_struct r = named(registers);

    r.orig_rax = UINT64_MAX;
    r.rip = pc;
    store(registers, r);
}

/* The kernel refuses an area larger than the thread's own, which leaves out state that the thread
   has never asked for. So this ends with the last component that is in use. */
static uint32_t size_in_use(const struct cpu_extras *extras)
{
    uint32_t size = LEGACY_AREA_SIZE + XSAVE_HEADER_SIZE;
    uint64_t components;

    memcpy(&components, extras->bytes + LEGACY_AREA_SIZE, sizeof components);
    for (unsigned component = 2; component < 64; component++) {
        unsigned bytes, offset, unused;

        if (components >> component & 1) {
            __cpuid_count(0xd, component, bytes, offset, unused, unused);
            size = offset + bytes > size ? offset + bytes : size;
        }
    }
    return size;
}

/* Gives the area the marks by which rt_sigreturn knows its size. Returns how much to write. */
static size_t mark_area(struct cpu_extras *area)
{
    const uint32_t last_mark = FP_XSTATE_MAGIC2;

    if (area->size <= LEGACY_AREA_SIZE)
        return area->size;

    struct _fpx_sw_bytes marks = {.magic1 = FP_XSTATE_MAGIC1, .xstate_size = size_in_use(area)};

    marks.extended_size = marks.xstate_size + (uint32_t)sizeof last_mark;
    memcpy(&marks.xstate_bv, area->bytes + LEGACY_AREA_SIZE, sizeof marks.xstate_bv);
    /* With its bit clear, the state of x87 and SSE would be restored without MXCSR. */
    marks.xstate_bv |= 3;
    memcpy(area->bytes + SOFTWARE_BYTES, &marks, sizeof marks);
    memcpy(area->bytes + marks.xstate_size, &last_mark, sizeof last_mark);
    return marks.extended_size;
}

/* rt_sigreturn restarts nothing, so the frame itself must lead back into an interrupted call. */
static mcontext_t context_of(struct user_regs_struct r)
{
    const int64_t result = (int64_t)r.rax;

    if ((int64_t)r.orig_rax >= 0 && result >= RESTART_FOR_THE_REST && result <= RESTART_IF_ASKED) {
        r.rip -= SYSCALL_SIZE;
        r.rax = r.orig_rax;
    }

    const uint64_t ordered[] = {r.r8,
                                r.r9,
                                r.r10,
                                r.r11,
                                r.r12,
                                r.r13,
                                r.r14,
                                r.r15,
                                r.rdi,
                                r.rsi,
                                r.rbp,
                                r.rbx,
                                r.rdx,
                                r.rax,
                                r.rcx,
                                r.rsp,
                                r.rip,
                                r.eflags,
                                r.cs | r.ss << 48};
    mcontext_t context = {0};

    memcpy(context.gregs, ordered, sizeof ordered);
    return context;
}

size_t cpu_call_frame_size(const struct cpu_extras *extras)
{
    return RED_ZONE + extras->size + 2 * XSAVE_ALIGNMENT + sizeof(struct signal_frame);
}

bool cpu_prepare_call(const struct memory_map *memory, const struct cpu_call *call,
                      const struct cpu_extras *extras, struct cpu_registers *registers)
{
    struct user_regs_struct r = named(registers);
    struct cpu_extras area = *extras;
    const size_t area_size = mark_area(&area);
    const uint64_t area_address = (r.rsp - RED_ZONE - area_size) & -(uint64_t)XSAVE_ALIGNMENT;
    /* Flags that make no sense leave the alternate signal stack as it is. */
    struct signal_frame frame = {call->signal_return,
                                 {.uc_flags = CONTEXT_FLAGS,
                                  .uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE,
                                  .uc_mcontext = context_of(r)}};

    frame.context.uc_mcontext.fpregs = (fpregset_t)area_address;
    frame.context.uc_sigmask.__val[0] = call->signal_mask;
    r.rsp = ((area_address - sizeof frame) & -(uint64_t)16) - sizeof frame.return_address;
    r.rip = call->function;
    r.orig_rax = UINT64_MAX;
    r.eflags &= ~(uint64_t)DIRECTION_FLAG;
    r.rdi = call->arguments[0];
    r.rsi = call->arguments[1];
    r.rdx = call->arguments[2];
    r.rcx = call->arguments[3];
    r.r8 = call->arguments[4];
    r.r9 = call->arguments[5];
    store(registers, r);
    return memory_map_write(memory, area_address, area.bytes, area_size) &&
           memory_map_write(memory, r.rsp, &frame, sizeof frame);
}

uint64_t cpu_jump_target(const unsigned char *code, uint64_t address)
{
    const size_t opcode_size = code[0] == 0xe9 ? 1 : code[0] == 0x0f && code[1] >> 4 == 8 ? 2 : 0;
    int32_t offset;

    if (code[0] == 0xeb)
        return address + 2 + (uint64_t)((code[1] ^ 0x80) - 0x80);
    memcpy(&offset, code + opcode_size, sizeof offset);
    return opcode_size ? address + opcode_size + sizeof offset + (uint64_t)(int64_t)offset : 0;
}
