/* Matches imports against the globs of `libcalls`. */
#include "imports/listed.h"

#include "common/text/text.h"
#include "os/memory.h"
#include "program/function_name.h"
#include "session/glob_list.h"

#include <string.h>

#define PLUMBING                                                                              \
    "__tls_get_addr*,__tls_get_offset,_dl_*,__libc_start_main,__gmon_start__,__cxa_finalize," \
    "__gxx_personality_*,__gcc_personality_*"

static const struct {
    const char *globs;
    const char *reason;
} objections[] = {
    {"setjmp,_setjmp,__setjmp,sigsetjmp,__sigsetjmp,savectx,getcontext,vfork,__vfork,"
     "_ITM_beginTransaction",
     "it returns twice"},
    {"longjmp,_longjmp,siglongjmp,__longjmp_chk,setcontext,swapcontext,clone,__clone,sigreturn,"
     "*jump_fcontext,*ontop_fcontext,__morestack*,__splitstack_*,co_switch",
     "it switches stacks"},
    {"dlopen,dlmopen,dlsym,dlvsym,dl_iterate_phdr,backtrace,__backtrace,_Unwind_*,unw_*,"
     "_U*_getcontext,mcount,_mcount,__fentry__,__cyg_profile_func_*,_dl_mcount*,__sanitizer_*,__"
     "asan_*,__hwasan_*,"
     "__lsan_*,__tsan_*,__ubsan_*",
     "it looks at its caller"},
    {PLUMBING, "it is part of how programs are loaded and run"},
};

static struct {
    struct glob_list libcalls;
    struct glob_list idle;
    bool *matched;
    size_t count;
    bool names_modules;
} list;

static bool names_module(struct sled_glob glob)
{
    return strncmp(glob.text, "module:", strlen("module:")) == 0;
}

static enum listing listing_by(struct sled_glob glob, const char *symbol)
{
    if (names_module(glob) || (glob.length == 1 && *glob.text == '*'))
        return LISTED_IN_BULK;
    return strncmp(glob.text, symbol, glob.length) == 0 && !symbol[glob.length] ? LISTED_BY_NAME
                                                                                : LISTED_BY_PATTERN;
}

bool listed_init(const char *globs, const char *idle)
{
    struct sled_glob glob;

    memory_free(list.matched, list.count);
    list.matched = NULL;
    list.count = 0;
    list.names_modules = false;
    if (!glob_list_init(&list.idle, "idle", idle, NULL) ||
        !glob_list_init(&list.libcalls, "libcalls", globs, NULL))
        return false;
    while (idle && sled_glob_next(&idle, &glob))
        list.names_modules |= names_module(glob);
    for (; globs && sled_glob_next(&globs, &glob); list.count++)
        list.names_modules |= names_module(glob);
    list.matched = list.count ? memory_allocate(list.count) : NULL;
    if (list.matched || !list.count)
        return true;
    list.count = 0;
    return false;
}

bool listed_names_modules(void)
{
    return list.names_modules;
}

static bool any_matches(const char *globs, const struct sled_glob_subject *subject)
{
    for (struct sled_glob glob; globs && sled_glob_next(&globs, &glob);)
        if (sled_glob_matches(glob, subject))
            return true;
    return false;
}

enum listing listed_match(const char *symbol, const char *library, bool is_function)
{
    static char demangled[16 << 10];

    if (!list.count && !list.idle.count)
        return UNLISTED;

    const struct sled_glob_subject subject = {
        symbol, function_demangle(symbol, demangled, sizeof demangled) ? demangled : NULL, library};
    enum listing listing = glob_list_match(&list.idle, &subject) ? LISTED_BY_PATTERN : UNLISTED;
    const uint32_t *numbers = NULL;
    const size_t count =
        list.count ? sled_glob_set_candidates(list.libcalls.set, &subject, &numbers) : 0;

    for (size_t i = 0; i < count; i++) {
        const struct sled_glob glob = sled_glob_set_item(list.libcalls.set, numbers[i]);

        if (!sled_glob_matches(glob, &subject))
            continue;

        const enum listing by_glob = listing_by(glob, symbol);

        list.matched[numbers[i]] |= by_glob == LISTED_BY_NAME || is_function;
        listing = by_glob > listing ? by_glob : listing;
    }
    return listing;
}

const char *listed_objection(const char *symbol)
{
    const struct sled_glob_subject subject = {symbol, NULL, NULL};

    for (size_t i = 0; i < SLED_COUNT(objections); i++)
        if (any_matches(objections[i].globs, &subject))
            return objections[i].reason;
    return NULL;
}

bool listed_is_plumbing(const char *symbol)
{
    return any_matches(PLUMBING, &(const struct sled_glob_subject){symbol, NULL, NULL});
}

void listed_report_unmatched(bool may_yet_match, void (*report)(const char *line))
{
    const char *globs = list.libcalls.globs;
    struct sled_glob glob;

    for (size_t i = 0; i < list.count && sled_glob_next(&globs, &glob); i++) {
        char line[512];
        struct text text = text_in(line, sizeof line);

        if (list.matched[i])
            continue;
        text_format(
            &text, "libcalls=%.*s %s", glob.length > 200 ? 200 : (int)glob.length, glob.text,
            may_yet_match ? "matches no imported function so far. It can still match in a "
                            "library that is opened later"
                          : "matched no imported function; nm -Du lists what a file imports");
        report(line);
    }
}
