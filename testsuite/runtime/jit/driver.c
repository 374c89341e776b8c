/* Calls sled/jit.h, once for each argument, and prints the cause of each failure:
       string TEXT      method ID ADDRESS SIZE NAME CLASS SOURCE PARENT [END:LINE…]
       register         unregister [FIRST COUNT…]      code ID ADDRESS SIZE NAME
       encode FILE      decode FILE (and register)     decode-unloads FILE
       start OPTIONS    stop      fork … exit          pid       reuse-descriptors FILE */
#include "words.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <sled/jit.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST = 16,
};

/* As a later release's header might have it. */
static struct {
    struct sled_jit_method method;
    uint64_t later_field;
} methods[MOST];

static const char *strings[MOST];
static struct sled_jit_batch batch = {sizeof batch, sizeof *methods, &methods->method, 0, strings};
static struct sled_jit_range ranges[MOST];
static struct sled_jit_error error;
static char bytes[4096];

static long add_string(void)
{
    strings[batch.string_count++] = rest_of_line;
    return 0;
}

static long add_method(void)
{
    static uint32_t lines[MOST][MOST][2];
    struct sled_jit_method *method = &methods[batch.method_count].method;

    method->id = number();
    method->address = number();
    method->code_size = number();
    method->name = (uint32_t)number();
    method->class_file = (uint32_t)number();
    method->source_file = (uint32_t)number();
    method->parent = (uint32_t)number();
    method->line_count = line_table(lines[batch.method_count]);
    method->lines = (struct sled_jit_line *)lines[batch.method_count++];
    return 0;
}

static long register_batch(void)
{
    const int result = sled_jit_register(&batch, &error);

    batch.method_count = batch.string_count = 0;
    return result;
}

static long register_code(void)
{
    const uint64_t id = number(), address = number(), size = number();

    return sled_jit_register_code(id, rest_of_line, (void *)address, size);
}

static long unregister(void)
{
    size_t count = 0;

    for (; rest_of_line; count++) {
        ranges[count].first = number();
        ranges[count].count = number();
    }
    return sled_jit_unregister(ranges, count, &error);
}

static long encode(void)
{
    const long size = sled_jit_encode(&batch, bytes, sizeof bytes, &error);
    FILE *file = size < 0 ? NULL : fopen(word(), "w");

    if (file && (fwrite(bytes, (size_t)size, 1, file) != 1 || fclose(file) != 0))
        abort();
    return size;
}

static size_t read_bytes(void)
{
    const int file = open(word(), O_RDONLY);
    const ssize_t size = read(file, bytes, sizeof bytes);

    close(file);
    return (size_t)size;
}

static long decode(void)
{
    struct sled_jit_batch *decoded = sled_jit_decode(bytes, read_bytes(), &error);
    const int result = decoded ? sled_jit_register(decoded, &error) : -1;

    sled_jit_free(decoded);
    return result;
}

static long decode_unloads(void)
{
    return sled_jit_decode_unloads(bytes, read_bytes(), ranges, MOST, &error);
}

static long start(void)
{
    return sled_start(rest_of_line);
}

static long stop(void)
{
    return sled_stop();
}

static long print_pid(void)
{
    return printf("%d\n", getpid());
}

static long reuse_descriptors(void)
{
    const int file = open(word(), O_WRONLY | O_CREAT, 0600);

    for (int other = 3; other < 1000; other++)
        dup2(file, other);
    errno = 0;
    return 0;
}

static const struct {
    const char *name;
    long (*run)(void);
} commands[] = {
    {"string", add_string},
    {"method", add_method},
    {"register", register_batch},
    {"code", register_code},
    {"unregister", unregister},
    {"encode", encode},
    {"decode", decode},
    {"decode-unloads", decode_unloads},
    {"start", start},
    {"stop", stop},
    {"pid", print_pid},
    {"reuse-descriptors", reuse_descriptors},
};

static void run(const char *name)
{
    size_t i = 0;

    while (strcmp(commands[i].name, name) != 0)
        if (++i == sizeof commands / sizeof *commands)
            abort();
    errno = 0;
    if (commands[i].run() < 0)
        printf("%s: %s\n", strerrorname_np(errno), error.text);
    else if (errno || fegetround() != FE_TONEAREST)
        printf("%s changed errno or the rounding mode\n", name);
}

int main(int count, char **arguments)
{
    static char buffer[BUFSIZ];

    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
    for (int i = 1; i < count && strcmp(arguments[i], "exit") != 0; i++) {
        rest_of_line = arguments[i];
        if (strcmp(arguments[i], "fork") != 0)
            run(word());
        else if (fork() && wait(NULL))
            while (strcmp(arguments[i], "exit") != 0)
                i++;
    }
    return 0;
}
