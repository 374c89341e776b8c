/* The surroundings of a tool that is being fuzzed. The linker's --wrap puts them in place. */
#include "tool.h"

#include "elf/elf_file.h"
#include "util/file_bytes.h"
#include "util/xalloc.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

jmp_buf *tool_refusal;

static const uint8_t *file_data;
static size_t file_size;
static char *written;
static size_t written_size;

const char *__wrap_file_bytes_open(struct file_bytes *file, const char *path,
                                   enum file_source source);
Elf *__wrap_elf_file_open(const char *path, const char **problem);
_Noreturn void __wrap_cli_fail(const char *format, ...);

void tool_set_file(const uint8_t *data, size_t size)
{
    file_data = data;
    file_size = size;
}

/* A copy on the heap, since ASan would not see a read past the end of a mapped file. */
const char *__wrap_file_bytes_open(struct file_bytes *file, const char *path,
                                   enum file_source source)
{
    (void)path;
    (void)source;
    *file = (struct file_bytes){0};
    if (!file_data)
        return "there is no such file";
    file->bytes =
        (struct bytes){memcpy(xalloc_resize(NULL, file_size, 1), file_data, file_size), file_size};
    return NULL;
}

/* Inputs name binaries and debug files, but must not lead the fuzzer about the machine. */
Elf *__wrap_elf_file_open(const char *path, const char **problem)
{
    (void)path;
    *problem = "there is no such file";
    return NULL;
}

void __wrap_cli_fail(const char *format, ...)
{
    fuzz_require(tool_refusal && strcmp(format, "out of memory") != 0, format);
    longjmp(*tool_refusal, 1);
}

FILE *tool_open_output(void)
{
    return open_memstream(&written, &written_size);
}

/* Left out of the coverage, which would slow it and teach the fuzzer nothing. */
__attribute__((no_sanitize("coverage"))) void tool_close_output(FILE *output)
{
    static const char *locale;

    if (!locale)
        locale = setlocale(LC_CTYPE, "C.UTF-8");
    fclose(output);
    for (size_t i = 0; i < written_size; i++)
        if ((unsigned char)written[i] < ' ' ? written[i] != '\n' : written[i] == '\x7f')
            fuzz_require(false, "the output holds no control character");
    fuzz_require(mbstowcs(NULL, written, 0) != (size_t)-1, "the output is UTF-8");
    free(written);
}
