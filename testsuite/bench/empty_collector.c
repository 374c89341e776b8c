/* An ITT collector whose task functions do nothing, so that only the client's cost is measured.
   With -DOPAQUE it could call any function, as far as its symbols show. */
#include "itt_layout.h"

#include <dlfcn.h>
#include <string.h>

#ifdef OPAQUE
__attribute__((used)) static __typeof__(dlsym) *const find = dlsym;
#endif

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

static void do_nothing(void)
{
}

void __itt_api_init(const struct itt_global *global, int groups)
{
    (void)groups;
    for (const struct itt_function *function = global->functions; function->name; function++) {
        if (strcmp(function->name, "__itt_domain_create") == 0)
            *function->slot = domain_create;
        else if (strcmp(function->name, "__itt_string_handle_create") == 0)
            *function->slot = string_handle_create;
        else if (strstr(function->name, "__itt_task_"))
            *function->slot = do_nothing;
        else
            *function->slot = function->null;
    }
}
