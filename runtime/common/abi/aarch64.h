/* The bytes of AArch64 sleds, and what a record's frame_size means there.

              unpatched        patched
   nop form   d503201f   nop   14000000 + imm26   b stub, which branches back

   There is no return form: the architecture does not let a `ret` change under a running thread. */
#ifndef SLED_COMMON_ABI_AARCH64_H
#define SLED_COMMON_ABI_AARCH64_H

#define SLED_AARCH64_SIZE 4
#define SLED_AARCH64_NOP 0x1f, 0x20, 0x03, 0xd5

/* A call leaves its return address in x30, and the function saves that where it likes. So
   frame_size is also how far below the entry's stack pointer that is, unless it has this bit. */
#define SLED_AARCH64_RETURN_ELSEWHERE_BIT 0
/* If it has, these bits give the distance, */
#define SLED_AARCH64_RETURN_DEPTH_MASK 0x1f8
/* unless it has this one too, as for a frame whose size depends on the length of SVE's vectors. */
#define SLED_AARCH64_RETURN_UNKNOWN_BIT 1

#endif
