/* How system calls are made on a 64-bit processor, for its machine.h. A 32-bit one names the calls
   that take wide values, and splits those values in two. */
#ifndef SLED_ARCH_LP64_H
#define SLED_ARCH_LP64_H

#define MACHINE_SYS_CLOCK_GETTIME SYS_clock_gettime
#define MACHINE_SYS_FSTAT SYS_fstat
#define MACHINE_SYS_FSTATAT SYS_newfstatat
#define MACHINE_SYS_FSTATFS SYS_fstatfs
#define MACHINE_SYS_FTRUNCATE SYS_ftruncate
#define MACHINE_SYS_GETEUID SYS_geteuid
#define MACHINE_SYS_GETRESUID SYS_getresuid
#define MACHINE_SYS_MMAP SYS_mmap

#define MACHINE_MMAP_UNIT 1 /* of its offset, in bytes */
#define MACHINE_OPEN_LARGE 0
#define MACHINE_STATFS_ARGUMENT(disk) disk
#define MACHINE_WIDE_ARGUMENT(value) value

#endif
