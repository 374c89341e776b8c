/* Calls its one traced function with 100 plus its DWARF number in each of several registers, and
   prints those numbers. */
#include "traced.h"

#include <stdio.h>

TRACED void probed(void)
{
}

#ifdef __aarch64__
#define EACH_GENERAL(DO) \
    DO(x0, 100) DO(x7, 107) DO(x9, 109) DO(x19, 119) DO(x20, 120) DO(x23, 123) DO(x28, 128)
#define EACH_VECTOR(DO) DO(d0, 164) DO(d8, 172) DO(d31, 195)
#define SET_GENERAL(name, value) "mov " #name ", #" #value "\n"
#define SET_VECTOR(name, value) "mov x0, #" #value "\nfmov " #name ", x0\n"
#define CALL "bl probed"
#define CHANGED "x16", "x17", "x30"
#else
#define EACH_GENERAL(DO) \
    DO(rax, 100)         \
    DO(rbx, 103)         \
    DO(rdi, 105) DO(r10, 110) DO(r11, 111) DO(r12, 112) DO(r13, 113) DO(r14, 114) DO(r15, 115)
#define EACH_VECTOR(DO) DO(xmm0, 117) DO(xmm8, 125) DO(xmm15, 132)
#define SET_GENERAL(name, value) "mov $" #value ", %%" #name "\n"
#define SET_VECTOR(name, value) "mov $" #value ", %%eax\nmovq %%rax, %%" #name "\n"
#define CALL "call probed"
#define CHANGED "cc"
#endif

#define NAME(name, value) #name,
#define LINE(name, value) #value "\n"

UNTRACED int main(void)
{
    for (int i = 0; i < 20; i++)
        __asm__ volatile(EACH_VECTOR(SET_VECTOR) EACH_GENERAL(SET_GENERAL) CALL
                         :
                         :
                         : EACH_GENERAL(NAME) EACH_VECTOR(NAME) CHANGED, "memory");
    return fputs(EACH_GENERAL(LINE) EACH_VECTOR(LINE), stdout) < 0;
}
