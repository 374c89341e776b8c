/* Programs close descriptors that they do not own, and reuse the numbers. So the runtime remembers
   which file each of its own was, and checks before using it. */
#ifndef SLED_OS_FILE_IDENTITY_H
#define SLED_OS_FILE_IDENTITY_H

#include "os/system.h"

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

static inline struct file_identity file_identity_of(const struct stat *status)
{
    return (struct file_identity){status->st_dev, status->st_ino};
}

static inline bool file_identities_agree(struct file_identity one, struct file_identity other)
{
    return one.device == other.device && one.inode == other.inode;
}

/* Returns 0, or minus the error. */
static inline int file_identify(int file, struct file_identity *identity)
{
    struct stat status = {0};
    const int error = sys_fstat(file, &status);

    *identity = file_identity_of(&status);
    return error;
}

static inline bool file_is(int file, struct file_identity known)
{
    struct file_identity present;

    return file >= 0 && file_identify(file, &present) == 0 && file_identities_agree(present, known);
}

#endif
