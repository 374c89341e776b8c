/* hostile.h on AArch64. */
#include <sys/auxv.h>

/* The compiler saves only the low halves of v8 to v15. Writing a register clears SVE's part of it.
 */
static inline void clobber_vector_registers(void)
{
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
                     "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                     "movi v\\n\\().16b, #0xba\n.endr" ::
                         : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11",
                           "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21",
                           "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        __asm__ volatile(".arch_extension sve\n.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                         "ptrue p\\n\\().b, vl3\n.endr\nwrffr p0.b");
}

static inline void clobber_general_registers(void)
{
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n"
                     "mov x\\n, #0xbad0\n.endr" ::
                         : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                           "x12", "x13", "x14", "x15", "x16", "x17", "x18");
}

/* Round toward zero, flush denormals, and raise every exception flag. */
static inline void clobber_floating_point_modes(void)
{
    __asm__ volatile("msr fpcr, %0\nmsr fpsr, %1"
                     :
                     : "r"(0x03c00000UL), "r"(0x0800009fUL)
                     : "memory");
}
