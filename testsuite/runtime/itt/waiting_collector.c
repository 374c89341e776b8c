/* A collector whose tenth begin, or with -DAT_END its tenth end, says so on one pipe and then waits
   on another, and prints a line if it gets past that. One of these says how it reaches read():

   -DBY_CALL   -DBY_SYSCALL   -DBY_POINTER   -DBY_DLSYM   -DBY_CALLBACK, which the program supplies
 */
#include "itt_layout.h"
#include "waiting.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined BY_POINTER
static __typeof__(read) *volatile wait_by = read;
#elif defined BY_DLSYM
static __typeof__(read) *wait_by;
#elif defined BY_CALLBACK
__typeof__(read) *wait_by;
#elif defined BY_SYSCALL
#define wait_by(...) syscall(SYS_read, __VA_ARGS__)
#else
#define wait_by read
#endif

static void wait_once(void)
{
    static int count;
    char byte = 0;

    if (++count != 10)
        return;
    /* Unlike write, this is no cancellation point, and leaves cancellation as it is. */
    syscall(SYS_write, INSIDE_WRITER, &byte, 1);
    if (wait_by(GO_ON_READER, &byte, 1) == 1)
        printf("the collector finished %.1f\n", count / 4.0);
}

static void do_nothing(void)
{
}

static struct itt_domain *domain_create(const char *name)
{
    static struct itt_domain domain = {.flags = 1};

    domain.name = name;
    return &domain;
}

static struct itt_string *string_handle_create(const char *text)
{
    static struct itt_string string;

    string.text = text;
    return &string;
}

void __itt_api_init(const struct itt_global *global, int groups)
{
#ifdef AT_END
    const char *const waiting = "__itt_task_end";
#else
    const char *const waiting = "__itt_task_begin";
#endif

    (void)groups;
#ifdef BY_DLSYM
    wait_by = (__typeof__(read) *)dlsym(RTLD_DEFAULT, "read");
#endif
    for (const struct itt_function *function = global->functions; function->name; function++) {
        if (strcmp(function->name, "__itt_domain_create") == 0)
            *function->slot = domain_create;
        else if (strcmp(function->name, "__itt_string_handle_create") == 0)
            *function->slot = string_handle_create;
        else if (strcmp(function->name, waiting) == 0)
            *function->slot = wait_once;
        else if (strstr(function->name, "__itt_task_"))
            *function->slot = do_nothing;
        else
            *function->slot = function->null;
    }
}
