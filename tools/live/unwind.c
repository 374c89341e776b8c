/* Gives libdw one made-up thread, whose registers are those of whichever is being walked. */
#include "live/unwind.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 4096,
    /* The entry point's own few instructions. */
    START_CODE_SIZE = 64,
};

static struct {
    const struct memory_map *memory;
    uint64_t registers[CPU_MOST_REGISTERS];
    unsigned first_register;
    unsigned register_count;
    uint64_t pc;
    size_t most;
    uint64_t block_address; /* 0 if none has been read */
    unsigned char block[BLOCK_SIZE];
} walk;

static pid_t only_thread(Dwfl *dwfl, void *unused, void **begun)
{
    (void)unused;
    if (*begun)
        return 0;
    *begun = &walk;
    return dwfl_pid(dwfl);
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unused)
{
    const uint64_t offset = address % BLOCK_SIZE;

    (void)dwfl, (void)unused;
    if (offset + sizeof *word > BLOCK_SIZE || address < BLOCK_SIZE)
        return memory_map_read(walk.memory, address, word, sizeof *word);
    if (walk.block_address != address - offset) {
        walk.block_address = 0;
        if (!memory_map_read(walk.memory, address - offset, walk.block, BLOCK_SIZE))
            return false;
        walk.block_address = address - offset;
    }
    memcpy(word, walk.block + offset, sizeof *word);
    return true;
}

static bool give_registers(Dwfl_Thread *thread, void *unused)
{
    (void)unused;
    dwfl_thread_state_register_pc(thread, walk.pc);
    return dwfl_thread_state_registers(thread, (int)walk.first_register, walk.register_count,
                                       walk.registers);
}

bool unwind_prepare(struct loaded *loaded)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = only_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = give_registers};
    Dwarf_Addr bias;

    if (!loaded->dwfl)
        return false;
    for (size_t i = 0; i < loaded->modules.count; i++)
        dwfl_module_eh_cfi(loaded->modules.items[i].dwfl, &bias);

    const struct loaded_module *any = loaded_module_named(loaded, "libc");

    /* Left to choose, libdw passes over files that have been deleted. */
    return dwfl_attach_state(loaded->dwfl, any ? dwfl_module_getelf(any->dwfl, &bias) : NULL,
                             loaded->memory->pid, &callbacks, NULL);
}

static int take_frame(Dwfl_Frame *state, void *argument)
{
    struct machine_stack *stack = argument;
    struct stack_frame frame = {0};

    if (stack->frames.count == walk.most || !dwfl_frame_pc(state, &frame.pc, &frame.is_interrupted))
        return DWARF_CB_ABORT;
    if (dwfl_frame_reg(state, cpu_dwarf_sp, &frame.sp) != 0)
        frame.sp = 0;
    *ARRAY_PUSH(&stack->frames) = frame;
    return DWARF_CB_OK;
}

/* The tables say that such a frame has no caller. libdw also stops where it can find none. */
static bool starts_thread(const struct loaded *loaded, const struct stack_frame *frame)
{
    const struct loaded_module *module = loaded_module_at(loaded, frame_address(frame));
    Dwarf_Addr bias = 0;
    Dwarf_CFI *tables = module ? dwfl_module_eh_cfi(module->dwfl, &bias) : NULL;
    Dwarf_Frame *rules = NULL;
    Dwarf_Op own[3], *operations = NULL;
    size_t count = 1;

    if (module && frame->pc - module->entry_point < START_CODE_SIZE)
        return true;
    if (!tables || dwarf_cfi_addrframe(tables, frame_address(frame) - bias, &rules) != 0)
        return false;
    dwarf_frame_register(rules, dwarf_frame_info(rules, NULL, NULL, NULL), own, &operations,
                         &count);
    free(rules);
    return count == 0 && operations == own;
}

static void unwind(const struct loaded *loaded, size_t most, struct machine_stack *stack)
{
    walk.memory = loaded->memory;
    walk.most = most;
    walk.block_address = 0;
    stack->frames.count = 0;
    dwfl_getthread_frames(loaded->dwfl, dwfl_pid(loaded->dwfl), take_frame, stack);
    stack->is_whole =
        stack->frames.count && starts_thread(loaded, &stack->frames.items[stack->frames.count - 1]);
}

void unwind_stopped(const struct loaded *loaded, const struct cpu_registers *registers, size_t most,
                    struct machine_stack *stack)
{
    walk.first_register = 0;
    walk.register_count = cpu_dwarf_registers(registers, walk.registers);
    walk.pc = cpu_pc(registers);
    unwind(loaded, most, stack);
}

void unwind_blocked(const struct loaded *loaded, const struct thread_sight *sight, size_t most,
                    struct machine_stack *stack)
{
    walk.first_register = cpu_dwarf_sp;
    walk.register_count = 1;
    walk.registers[0] = sight->sp;
    walk.pc = sight->pc;
    unwind(loaded, most, stack);
}
