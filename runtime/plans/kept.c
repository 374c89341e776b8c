/* Keeps one copy of each plan. */
#include "plans/kept.h"

#include "os/memory.h"
#include "session/patch_plan.h"

#include <string.h>

struct kept_plan {
    struct kept_plan *next;
    struct sled_value_plan plan; /* and the rest of it */
};

static struct kept_plan *kept_plans;

const struct sled_value_plan *plan_keep(const struct module *module, const void *bytes, size_t size)
{
    const struct sled_value_plan *plan = bytes;

    if (!sled_plan_is_sound(plan, size) || !plan->function_count ||
        sled_plan_functions(plan)[plan->function_count - 1].index >= module->function_count)
        return NULL;
    for (const struct kept_plan *kept = kept_plans; kept; kept = kept->next)
        if (kept->plan.size == size && memcmp(&kept->plan, plan, size) == 0)
            return &kept->plan;

    struct kept_plan *kept = memory_allocate(offsetof(struct kept_plan, plan) + size);

    if (!kept)
        return NULL;
    kept->next = kept_plans;
    kept_plans = kept;
    return memcpy((char *)kept + offsetof(struct kept_plan, plan), plan, size);
}

void plan_identify_module(const struct module *module, struct text *text)
{
    text_format(text, "%zx:", (size_t)(module->image.bias + module->map_offset));
    for (uint32_t i = 0; i < module->image.build_id_size; i++)
        text_format(text, "%02x", module->image.build_id[i]);
}

void plan_warn_of_lack(const struct module *module, const char *format, ...)
{
    char line[1024];
    struct text text = text_in(line, sizeof line);
    va_list arguments;

    text_format(&text, "%s: its values are not recorded: ", module->path);
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    patch_plan_warn(line);
}
