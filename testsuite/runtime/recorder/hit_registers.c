/* Enters the recorder's trampolines as each kind of sled would, with register N holding 100 + N,
   and prints which of them hit_register finds so. */
#include "registers.h"

#include <stdio.h>

void pass_each_sled(void);
void recorder_on_sled(struct hit *hit);
void trap_on_sled(struct hit *hit) __attribute__((alias("recorder_on_sled")));

#ifdef __x86_64__
__asm__(".text; pass_each_sled: push %rbp; call 1f; pop %rbp; ret\n"
        "1: mov $100, %eax; mov $101, %edx; mov $102, %ecx; mov $104, %esi; mov $105, %edi\n"
        "mov $106, %ebp; mov $108, %r8d; mov $109, %r9d; mov $110, %r10d; mov $111, %r11d\n"
        "call 2f; call 3f; call 4f; call 5f; push $0x20000001; jmp recorder_c_return\n"
        "2: push $0; push $0x10000001; jmp recorder_c_entry\n"
        "3: push $1; jmp recorder_c_landing\n"
        "4: push $0x30000001; jmp recorder_c_tail\n"
        "5: push $0x20000001; jmp recorder_c_exit");
#else
__asm__(".text; pass_each_sled: stp x29, x30, [sp, #-16]!\n"
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,29,30\nmov x\\n, #100+\\n\n.endr\n"
        ".irp tag, 0x10000001, 1, 0x30000001, 0x20000001\n"
        "stp x17, x30, [sp, #-16]!; bl recorder_c; ldp x17, x30, [sp], #16; b 1f; .word \\tag, 0\n"
        "1:\n.endr\nldp x29, x30, [sp], #16; ret");

void context_call_preserving(context_job *job, void *argument)
{
    job(argument);
}
#endif

void recorder_on_sled(struct hit *hit)
{
    uintptr_t value;

    printf("%u:", hit_kind(hit));
    for (unsigned number = 0; number < 256; number++)
        if (hit_register(hit, number, &value))
            printf(value == 100 + number ? " %u" : value - hit->sp <= 8 ? " sp" : " wrong", number);
    puts("");
}

int main(void)
{
    pass_each_sled();
    return 0;
}
