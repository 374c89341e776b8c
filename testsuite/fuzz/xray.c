/* Fuzzes XRay logs, under a fixed map. map.c has XRay's maps. */
#include "cut.h"
#include "read/open/trace_open.h"
#include "read/xray/xray_maps.h"
#include "tool.h"

#include <stdlib.h>
#include <string.h>

#define FUNCTION(id)                                    \
    "- { id: " #id ", address: " #id ", function: " #id \
    ", kind: function-enter, always-instrument: true }\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char map[] = FUNCTION(1) FUNCTION(2) FUNCTION(3) FUNCTION(2147483647);
    static struct traces traces;
    char *path = strdup(fuzz_file(data, size));
    jmp_buf refusal;

    tool_set_file((const uint8_t *)map, sizeof map - 1);
    xray_maps_add("map");
    tool_refusal = &refusal;
    if (setjmp(refusal) == 0) {
        traces_open(&traces, &path, 1);
        if (traces.all->reader_state) {
            cut_by_input(&traces, data, size);
            cut_check_calls(&traces);
        }
    } else {
        trace_close(traces.all);
    }
    tool_refusal = NULL;
    traces_close(&traces);
    xray_maps_free();
    free(path);
    return 0;
}
