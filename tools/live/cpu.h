/* What each processor supplies so that a thread of another process can be read and steered. Its
   code is in the folder named after it. Where there is none, other/ stands in for all that uses
   this. */
#ifndef SLED_TOOLS_LIVE_CPU_H
#define SLED_TOOLS_LIVE_CPU_H

#include "live/memory_map.h"

enum {
    CPU_MOST_REGISTERS = 64,
    CPU_ARGUMENTS = 6,
    CPU_TRANSFER_SIZE = 16,
};

/* The general registers, as ptrace gives them. */
struct cpu_registers {
    uint64_t words[CPU_MOST_REGISTERS];
};

/* Vector and floating-point state. */
struct cpu_extras {
    size_t size;
    _Alignas(64) unsigned char bytes[16 << 10];
};

struct cpu_syscall {
    long number; /* -1 if the thread was not stopped on its way out of one */
    uint64_t arguments[CPU_ARGUMENTS];
    int64_t result;
};

/* The kernel's own results for an interrupted call, which it acts on before the thread goes on. */
enum {
    RESTART_ALWAYS = -513,
    RESTART_IF_ASKED = -512,
    RESTART_UNLESS_HANDLED = -514,
    RESTART_FOR_THE_REST = -516,
};

extern const uint32_t cpu_audit_architecture; /* as seccomp names it */
extern const unsigned cpu_dwarf_sp;

/* These four need the thread stopped. */
bool cpu_get(pid_t thread, struct cpu_registers *registers);
bool cpu_set(pid_t thread, const struct cpu_registers *registers);
bool cpu_get_extras(pid_t thread, struct cpu_extras *extras);
bool cpu_set_extras(pid_t thread, const struct cpu_extras *extras);

uint64_t cpu_pc(const struct cpu_registers *registers);
uint64_t cpu_sp(const struct cpu_registers *registers);

/* In DWARF's order; returns how many. */
unsigned cpu_dwarf_registers(const struct cpu_registers *registers,
                             uint64_t values[CPU_MOST_REGISTERS]);

struct cpu_syscall cpu_syscall_of(const struct cpu_registers *registers);
void cpu_set_result(struct cpu_registers *registers, int64_t result);
void cpu_set_argument(struct cpu_registers *registers, size_t index, uint64_t value);

/* For a thread that has just made a system call: has it make this one from the same place. */
void cpu_repeat_syscall(struct cpu_registers *registers, const struct cpu_syscall *call);

/* For a thread that is entering a system call: has it skip that, and go to `pc`. */
void cpu_skip_syscall(struct cpu_registers *registers, uint64_t pc);

/* libc's code that returns from a signal handler, as bytes to look for. */
extern const unsigned char cpu_signal_return[];
extern const size_t cpu_signal_return_size;

/* Code for cpu_prepare_call, to be reached by cpu_repeat_syscall from `cpu_syscall_size` bytes in:
   it makes a system call, and adds any positive result to the result in the signal frame. */
extern const unsigned char cpu_add_transfer[CPU_TRANSFER_SIZE];
extern const size_t cpu_syscall_size;

/* A call that the thread is to make, and how it finds its way back. */
struct cpu_call {
    uint64_t function;
    uint64_t arguments[CPU_ARGUMENTS];
    uint64_t signal_return; /* the address of cpu_signal_return in the process */
    uint64_t signal_mask;
};

/* How much of the thread's stack cpu_prepare_call takes, at most. */
size_t cpu_call_frame_size(const struct cpu_extras *extras);

/* Writes a signal frame for the present state on the thread's stack, and changes `registers` to
   make the call with that frame to return to. */
bool cpu_prepare_call(const struct memory_map *memory, const struct cpu_call *call,
                      const struct cpu_extras *extras, struct cpu_registers *registers);

/* If `code` begins with a direct jump, where it goes; otherwise 0. It has at least 8 bytes. */
uint64_t cpu_jump_target(const unsigned char *code, uint64_t address);

#endif
