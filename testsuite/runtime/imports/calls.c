/* Each scenario checks its own results, so a wrapper that changes one ends the program. */
#include "library.h"
#include "scenario.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <sled/sled.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int old_versioned(void);
__asm__(".symver old_versioned, lib_versioned@OLD");

static jmp_buf back;
static int is_finished;

static TRACED int callback(void)
{
    return lib_add(1, 1) + 1;
}

SCENARIO void plain(void)
{
    for (int i = 0; i < 3; i++)
        assert(lib_add(i, 2) == i + 2);
    assert(lib_nested());
    assert(lib_call(callback) == 4);
}

SCENARIO void values(void)
{
    struct large large;

    for (int i = 0; i < 40; i++)
        large.words[i] = i;
    large = lib_reverse(large);
    for (int i = 0; i < 40; i++)
        assert(large.words[i] == 39 - i);
    assert(lib_weigh(10, 1L, 1., 2L, 2., 3L, 3., 4L, 4., 5L, 5., 6L, 6., 7L, 7., 8L, 8., 9L, 9.,
                     10L, 10.) == 385);
    assert(lib_halve(5) == 2.5L);
    errno = EDOM;
    assert(lib_swap_errno(EPIPE) == EDOM && errno == EPIPE);
}

/* Its frame is larger than a wrapper would copy. */
SCENARIO void huge_frame(void)
{
    FRAME_OF(300000);
    values();
    assert(lib_nap() == 0);
}

SCENARIO void versions(void)
{
    assert(old_versioned() == 1 && lib_versioned() == 2);
}

SCENARIO void interposed(void)
{
    assert(lib_add(1, 2) == 103);
}

SCENARIO void address(void)
{
    assert(is_twice(twice));
    assert(twice(2) == 4);
}

SCENARIO void blocks(void)
{
    assert(lib_nap() == 0);
}

SCENARIO void variable(void)
{
    lib_variable++;
}

static TRACED int forward(void)
{
    return lib_nap();
}

SCENARIO void tail_call(void)
{
    assert(forward() == 0);
    usleep(20000);
    NOT_A_TAIL_CALL();
}

static TRACED int escape(void)
{
    longjmp(back, 1);
}

SCENARIO void jump(void)
{
    if (!setjmp(back))
        lib_call(escape);
    assert(lib_add(1, 2) == 3);
}

SCENARIO void forks(void)
{
    const pid_t child = fork();
    int status = 1;

    if (!child)
        _exit(lib_add(0, 0));
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static TRACED void use_library(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);

    assert(((int (*)(void))dlsym(library, "late"))() == 1);
    assert(dlclose(library) == 0 && !dlopen(path, RTLD_LAZY | RTLD_NOLOAD));
}

SCENARIO void opens(void)
{
    use_library("./one.so");
    use_library("./other.so");
    use_library("./one.so");
    assert(sled_stop() == 0);
}

SCENARIO void opens_elsewhere(void)
{
    assert(dlmopen(LM_ID_NEWLM, "./one.so", RTLD_NOW));
}

/* Over all that is read-only once a module has been loaded. */
static UNTRACED int add_to_digest(struct dl_phdr_info *info, size_t size, void *digest)
{
    (void)size;
    if (*info->dlpi_name && !strstr(info->dlpi_name, "libplain") &&
        !strstr(info->dlpi_name, "other.so"))
        return 0;
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        const unsigned char *bytes = (const unsigned char *)(info->dlpi_addr + at->p_vaddr);

        if (at->p_type == PT_GNU_RELRO || (at->p_type == PT_LOAD && !(at->p_flags & PF_W)))
            for (size_t i = 0; i < at->p_filesz; i++)
                *(unsigned long *)digest = *(unsigned long *)digest * 31 + bytes[i];
    }
    return 0;
}

static UNTRACED unsigned long digest_modules(void)
{
    unsigned long digest = 0;

    dl_iterate_phdr(add_to_digest, &digest);
    return digest;
}

static UNTRACED unsigned long count_writable_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    unsigned long count = 0;
    char line[4096];

    assert(maps);
    while (fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        const unsigned long low = strtoul(line, &rest, 16), high = strtoul(rest + 1, &rest, 16);

        count += strstr(rest, "/app\n") && rest[2] == 'w' ? high - low : 0;
    }
    assert(fclose(maps) == 0);
    return count;
}

SCENARIO void restores(void)
{
    assert(dlopen("./other.so", RTLD_NOW));

    const unsigned long digest = digest_modules(), writable = count_writable_bytes();

    assert(sled_start("output=none.sled only=no_such_function") == 0);

    /* Landing sleds are patched in any session. */
    const unsigned long unwrapped = digest_modules();

    assert(sled_stop() == 0 && digest_modules() == digest);
    for (int i = 0; i < 2; i++) {
        assert(sled_start("output=trace.sled only=no_such_function libcalls=lib_*,twice,getuid") ==
               0);
        assert(digest_modules() != unwrapped && count_writable_bytes() == writable);
        assert(lib_add(1, twice(1)) == 3 && sled_stop() == 0);
        assert(digest_modules() == digest && count_writable_bytes() == writable);
    }
}

static TRACED void *keep_calling(void *unused)
{
    while (!__atomic_load_n(&is_finished, __ATOMIC_RELAXED))
        plain();
    return unused;
}

static TRACED void *keep_opening(void *unused)
{
    while (!__atomic_load_n(&is_finished, __ATOMIC_RELAXED))
        use_library("./one.so");
    return unused;
}

SCENARIO void races(void)
{
    pthread_t caller, opener;

    pthread_create(&caller, NULL, keep_calling, NULL);
    pthread_create(&opener, NULL, keep_opening, NULL);
    for (int i = 0; i < 10; i++) {
        assert(sled_start("mode=flight buffer=64K output=trace.sled libcalls=lib_*,getppid") == 0);
        usleep(1000);
        assert(sled_stop() == 0);
    }
    __atomic_store_n(&is_finished, 1, __ATOMIC_RELAXED);
    pthread_join(caller, NULL);
    pthread_join(opener, NULL);
}
