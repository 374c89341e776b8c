/* hostile.h on x86-64. */
#define EACH_LOW_VECTOR ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
#define EACH_HIGH_VECTOR ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
#define LOW_VECTORS                                                                          \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

/* The ABI promises a callee all eight, so a value that the caller left there is lost. */
static inline void clobber_x87_registers(void)
{
    __asm__ volatile(".rept 8\nfldpi\n.endr\n.rept 8\nfstp %st(0)\n.endr");
}

static inline void clobber_vector_registers(void)
{
    clobber_x87_registers();
    __asm__ volatile(EACH_LOW_VECTOR "pcmpeqd %%xmm\\n, %%xmm\\n\n.endr" ::: LOW_VECTORS);
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile(EACH_LOW_VECTOR "vcmptrueps %%ymm\\n, %%ymm\\n, %%ymm\\n\n.endr\n"
                                         "vzeroupper" ::
                                             : LOW_VECTORS);
    if (__builtin_cpu_supports("avx512f")) {
        __asm__ volatile(EACH_HIGH_VECTOR "vpternlogd $255, %zmm0, %zmm0, %zmm\\n\n.endr");
        __asm__ volatile(".irp n,0,1,2,3,4,5,6,7\nkxnorw %k0, %k0, %k\\n\n.endr");
    }
}

static inline void clobber_general_registers(void)
{
    __asm__ volatile(".irp name,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11\n"
                     "movabs $0xbad0bad0bad0bad0, %%\\name\n.endr" ::
                         : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
}

/* Round toward zero, flush denormals, and raise every exception flag; all stay masked. */
static inline void clobber_floating_point_modes(void)
{
    const unsigned mxcsr = 0xffff;
    const unsigned short x87_control = 0x0f7f;

    __asm__ volatile("ldmxcsr %0\nfldcw %1" : : "m"(mxcsr), "m"(x87_control) : "memory");
}
