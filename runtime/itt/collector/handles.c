/* Makes handles, one for each name across all clients. */
#include "itt/collector/handles.h"

#include "os/memory.h"
#include "os/signals.h"
#include "common/text/text.h"
#include "recorder/annotations.h"
#include "sled/sled.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#define NO_NAME "(unnamed)"

/* Clients up to this build make their domains disabled, for the collector to enable. In later ones,
   a domain that is disabled was disabled by the program. */
#define LAST_BUILD_WITH_DISABLED_DOMAINS 20111111

static struct name *name_of(const char *text)
{
    return name_intern(text, strlen(text));
}

void handles_out_of_memory(void)
{
    annotate_task_begin(NULL);
}

void *handles_allocate(size_t size)
{
    const signal_mask mask = signals_block();
    void *block = memory_allocate(size);

    signals_restore(mask);
    if (!block)
        handles_out_of_memory();
    return block;
}

size_t legacy_length(const char *name, int length)
{
    return length > 0 ? strnlen(name, (size_t)length) : strlen(name);
}

struct domain *domain_named(const char *name)
{
    return name ? label_domain(name_of(name)) : (struct domain *)sled_default_domain();
}

struct domain *domain_resolve(domain_handle handle)
{
    struct domain *domain = domain_named(handle ? handle->name : NULL);

    if (handle)
        __atomic_store_n(&((struct itt_domain *)handle)->extra2, domain, __ATOMIC_RELEASE);
    return domain;
}

struct name *name_resolve(string_handle handle)
{
    struct name *name = name_of(handle && handle->text ? handle->text : NO_NAME);

    if (handle)
        __atomic_store_n(&handle->extra2, name, __ATOMIC_RELEASE);
    return name;
}

/* The lists are emptied, since a client may free what is on them while others still use it. */
void handles_adopt(struct itt_global *client)
{
    for (struct itt_domain *handle = client->domains; handle; handle = handle->next) {
        struct domain *domain = domain_resolve(handle);

        if (client->version_build <= LAST_BUILD_WITH_DISABLED_DOMAINS)
            handle->flags = 1;
        if (domain)
            PUBLISH(&domain->served, handle);
    }
    for (string_handle handle = client->strings; handle; handle = handle->next) {
        struct name *name = name_resolve(handle);

        if (name)
            PUBLISH(&name->served, handle);
    }
    client->domains = NULL;
    client->strings = NULL;
}

domain_handle collect_domain_create(const char *name)
{
    static struct itt_domain disabled; /* clients read a domain's flags without testing for NULL */

    if (!name)
        return NULL;

    struct domain *domain = domain_named(name);

    if (!domain) {
        handles_out_of_memory();
        return &disabled;
    }
    if (!__atomic_load_n(&domain->served, __ATOMIC_ACQUIRE)) {
        struct itt_domain *handle = handles_allocate(sizeof *handle);

        if (!handle)
            return &disabled;
        *handle =
            (struct itt_domain){.flags = 1, .name = domain->label.name->text, .extra2 = domain};
        PUBLISH(&domain->served, handle);
    }
    return domain->served;
}

string_handle collect_string_handle_create(const char *text)
{
    if (!text)
        return NULL;

    struct name *name = name_of(text);

    if (!name) {
        handles_out_of_memory();
        return NULL;
    }
    if (!__atomic_load_n(&name->served, __ATOMIC_ACQUIRE)) {
        string_handle handle = handles_allocate(sizeof *handle);

        if (!handle)
            return NULL;
        *handle = (struct itt_string_handle){.text = name->text, .extra2 = name};
        PUBLISH(&name->served, handle);
    }
    return name->served;
}

static string_handle name_function(const void *function)
{
    struct sled_function_info info = {.size = sizeof info};
    char place[320];
    struct text text = text_in(place, sizeof place);
    Dl_info found;

    if (sled_describe_function(sled_function_at(function), &info) == 0 && *info.symbol)
        return collect_string_handle_create(info.name);
    if (!dladdr(function, &found))
        text_format(&text, "0x%lx", (uintptr_t)function);
    else if (found.dli_sname && found.dli_saddr == function)
        return collect_string_handle_create(found.dli_sname);
    else
        text_format(&text, "%s+0x%lx", path_name(found.dli_fname),
                    (uintptr_t)function - (uintptr_t)found.dli_fbase);
    return collect_string_handle_create(place);
}

string_handle handle_of_function(const void *function)
{
    /* Remembered under a name that no client can have, since it starts with a NUL. */
    const uintptr_t key[] = {0, (uintptr_t)function};
    struct name *entry = name_intern((const char *)key, sizeof key);
    string_handle handle = entry ? __atomic_load_n(&entry->served, __ATOMIC_ACQUIRE) : NULL;

    if (!handle) {
        const int error_number = errno;

        handle = name_function(function);
        errno = error_number;
        if (entry)
            PUBLISH(&entry->served, handle);
    }
    return handle;
}
