/* Maps a file, or reads a pipe to its end. */
#include "util/file_bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/xalloc.h"

#define LONGEST_PIPE ((size_t)1 << 30)
#define READ_SIZE ((size_t)64 * 1024)

static const char *read_pipe(struct bytes *bytes, int descriptor)
{
    size_t capacity = 0;

    while (bytes->size <= LONGEST_PIPE) {
        bytes->start = xalloc_grow(bytes->start, &capacity, bytes->size + READ_SIZE, 1);
        const ssize_t count = read(descriptor, bytes->start + bytes->size, READ_SIZE);

        if (count <= 0)
            return count < 0 ? strerror(errno) : NULL;
        bytes->size += (size_t)count;
    }
    return "more than 1 GiB came through the pipe; save it to a file";
}

static const char *load(struct file_bytes *file, int descriptor, enum file_source source)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return strerror(errno);
    if (source == FILE_OR_PIPE && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return read_pipe(&file->bytes, descriptor);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder" : "not a regular file";
    if (status.st_size == 0)
        return NULL;
    const size_t size = (size_t)status.st_size;
    char *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);

    if (start == MAP_FAILED)
        return strerror(errno);
    *file = (struct file_bytes){{start, size}, true};
    return NULL;
}

const char *file_bytes_open(struct file_bytes *file, const char *path, enum file_source source)
{
    const bool is_input = source == FILE_OR_PIPE && strcmp(path, "-") == 0;
    const int flags = O_RDONLY | O_CLOEXEC | (source == FILE_ONLY ? O_NONBLOCK : 0);
    const int descriptor = is_input ? STDIN_FILENO : open(path, flags);

    *file = (struct file_bytes){0};
    if (descriptor < 0)
        return strerror(errno);
    const char *problem = load(file, descriptor, source);

    if (!is_input)
        close(descriptor);
    if (problem)
        file_bytes_close(file);
    return problem;
}

void file_bytes_close(struct file_bytes *file)
{
    if (file->is_mapped)
        munmap(file->bytes.start, file->bytes.size);
    else
        free(file->bytes.start);
    *file = (struct file_bytes){0};
}
