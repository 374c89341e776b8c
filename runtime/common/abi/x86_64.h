/* The bytes of x86-64 sleds.

                 unpatched                       patched
   nop form      0f 1f 44 00 00   nopl           e8 rel32   call stub
   return form   c3 0f 1f 40 00   ret; nopl      e9 rel32   jmp stub, which returns for it */
#ifndef SLED_COMMON_ABI_X86_64_H
#define SLED_COMMON_ABI_X86_64_H

#define SLED_X86_64_SIZE 5
#define SLED_X86_64_NOP 0x0f, 0x1f, 0x44, 0x00, 0x00
#define SLED_X86_64_RET 0xc3
#define SLED_X86_64_AFTER_RET 0x0f, 0x1f, 0x40, 0x00

#endif
