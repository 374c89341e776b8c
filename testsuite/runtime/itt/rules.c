/* Uses Intel's client as its manual allows; the argument picks how. */
#include <ittnotify.h>
#include <string.h>

static void task(const __itt_domain *domain, const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name));
    __itt_task_end(domain);
}

/* The collector is loaded by the first task. */
static int disable_early(__itt_domain *domain)
{
    __itt_domain *detail = __itt_domain_create("detail");

    detail->flags = 0;
    task(domain, "first");
    task(detail, "unwanted");
    task(__itt_domain_create("detail"), "unwanted");
    if (detail->flags)
        return 1;
    detail->flags = 1;
    task(detail, "wanted");
    return 0;
}

static void nest_events(int depth, int ends)
{
    const __itt_event event = __itt_event_create("step", 4);

    for (int i = 0; i < depth; i++)
        __itt_event_start(event);
    for (int i = 0; i < ends; i++)
        __itt_event_end(event);
}

static void add_texts(const __itt_domain *domain)
{
    __itt_string_handle *key = __itt_string_handle_create("key");

    __itt_metadata_str_add(domain, __itt_null, key, "no length", 0);
    __itt_metadata_str_add_with_scope(domain, __itt_scope_global, key, "none either", 0);
    __itt_metadata_str_add(domain, __itt_null, key, "unknown", (size_t)-1);
    __itt_metadata_str_add(domain, __itt_null, key, "cut here", 3);
}

static void mark_frames(const __itt_domain *domain)
{
    __itt_id one = __itt_id_make(&one, 1), two = __itt_id_make(&two, 2);

    __itt_frame_begin_v3(domain, &one);
    __itt_frame_end_v3(domain, NULL);
    task(domain, "again");
    __itt_frame_begin_v3(domain, &one);
    __itt_frame_begin_v3(domain, &one);
    __itt_frame_end_v3(domain, &two);
    task(domain, "another");
    __itt_frame_begin_v3(domain, &two);
    __itt_frame_end_v3(domain, &two);
    __itt_frame_end_v3(domain, &two);
}

int main(int argc, char **argv)
{
    __itt_domain *domain = __itt_domain_create("app");
    const char *use = argc > 1 ? argv[1] : "";

    if (strcmp(use, "disabled") == 0)
        return disable_early(domain);
    if (strcmp(use, "events") == 0)
        nest_events(3, 3);
    if (strcmp(use, "instants") == 0)
        nest_events(40000, 16384);
    if (strcmp(use, "abyss") == 0)
        nest_events(40000, 40000);
    if (strcmp(use, "texts") == 0)
        add_texts(domain);
    if (strcmp(use, "frames") == 0)
        mark_frames(domain);
    return 0;
}
