/* Reports methods through Intel's client, one for each argument, and prints what it returns:
       load|v2|v3 ID ADDRESS SIZE NAME CLASS SOURCE [END:LINE…]     inline PARENT ID ADDRESS …
       update ID ADDRESS SIZE     unload ID     shutdown */
#include "words.h"

#include <jitprofiling.h>

#define FILL(method)                                          \
    do {                                                      \
        (method).method_id = (unsigned)number();              \
        (method).method_load_address = (void *)number();      \
        (method).method_size = (unsigned)number();            \
        (method).method_name = word();                        \
        (method).class_file_name = word();                    \
        (method).source_file_name = word();                   \
        (method).line_number_size = line_table(lines);        \
        (method).line_number_table = (LineNumberInfo *)lines; \
    } while (0)

static int send(const char *command)
{
    static uint32_t lines[16][2];
    iJIT_Method_Load load = {0};
    iJIT_Method_Load_V2 v2 = {.module_name = "module"};
    iJIT_Method_Load_V3 v3 = {.module_name = "module", .module_arch = iJIT_CA_64};
    iJIT_Method_Inline_Load inlined = {0};

    if (strcmp(command, "shutdown") == 0)
        return iJIT_NotifyEvent(iJVM_EVENT_TYPE_SHUTDOWN, NULL);
    if (strcmp(command, "v2") == 0) {
        FILL(v2);
        return iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2, &v2);
    }
    if (strcmp(command, "v3") == 0) {
        FILL(v3);
        return iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V3, &v3);
    }
    if (strcmp(command, "inline") == 0) {
        inlined.parent_method_id = (unsigned)number();
        FILL(inlined);
        return iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED, &inlined);
    }
    FILL(load);
    return iJIT_NotifyEvent(strcmp(command, "load") == 0     ? iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED
                            : strcmp(command, "update") == 0 ? iJVM_EVENT_TYPE_METHOD_UPDATE
                                                             : iJVM_EVENT_TYPE_METHOD_UNLOAD_START,
                            &load);
}

int main(int count, char **arguments)
{
    if (iJIT_IsProfilingActive() != iJIT_SAMPLING_ON)
        return 1;
    for (int i = 1; i < count; i++) {
        rest_of_line = arguments[i];
        if (!send(word()))
            printf("refused argument %d\n", i);
    }
    return 0;
}
