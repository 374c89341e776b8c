/* A JIT profiler that prints what it is sent, reading it by Intel's header. Like a careless one,
   it changes errno and the rounding mode. PROFILER_OFF makes it say that profiling is off. */
#include <errno.h>
#include <fenv.h>
#include <jitprofiling.h>
#include <stdio.h>
#include <stdlib.h>

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

#define PRINT_LOAD(method)                                                              \
    do {                                                                                \
        printf(" %p %u %s %s %s", (method)->method_load_address, (method)->method_size, \
               or_dash((method)->method_name), or_dash((method)->class_file_name),      \
               or_dash((method)->source_file_name));                                    \
        for (unsigned i = 0; i < (method)->line_number_size; i++)                       \
            printf(" %u:%u", (method)->line_number_table[i].Offset,                     \
                   (method)->line_number_table[i].LineNumber);                          \
    } while (0)

unsigned Initialize(void)
{
    puts("Initialize");
    return getenv("PROFILER_OFF") ? iJIT_NOTHING_RUNNING : iJIT_SAMPLING_ON;
}

unsigned NotifyEvent(iJIT_JVM_EVENT event, void *data)
{
    const iJIT_Method_Load *load = data;
    const iJIT_Method_Inline_Load *inlined = data;

    printf("event %d: %u", event, load->method_id);
    if (event == iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED) {
        PRINT_LOAD(load);
    } else if (event == iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED) {
        printf(" in %u", inlined->parent_method_id);
        PRINT_LOAD(inlined);
    }
    putchar('\n');
    errno = EXDEV;
    fesetround(FE_UPWARD);
    return 1;
}
