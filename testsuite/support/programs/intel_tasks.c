/* Makes the ITT calls that standard input names, one a line, through Intel's own client:
   `begin NAME`, `end`, and for the collector's own tests `domain NAME` and `handle NAME`. */
#include <ittnotify.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

static __itt_string_handle *handle_of(char *name)
{
    const ENTRY *known = hsearch((ENTRY){name, NULL}, FIND);

    if (!known)
        known = hsearch((ENTRY){strdup(name), __itt_string_handle_create(name)}, ENTER);
    return known->data;
}

int main(void)
{
    char line[1024];

    /* Loads the collector first, so that the domain is one that the collector made. */
    __itt_thread_set_name("main");

    const __itt_domain *domain = __itt_domain_create("sled");

    hcreate(4096);
    while (fgets(line, sizeof line, stdin)) {
        const char *const verb = strtok(line, " \n");
        char *const name = strtok(NULL, "\n");

        if (strcmp(verb, "begin") == 0)
            __itt_task_begin(domain, __itt_null, __itt_null, handle_of(name));
        else if (strcmp(verb, "end") == 0)
            __itt_task_end(domain);
        else if (strcmp(verb, "domain") == 0)
            domain = __itt_domain_create(name);
        else if (strcmp(verb, "handle") == 0)
            __itt_string_handle_create(name);
        else
            return 2;
    }
    return 0;
}
