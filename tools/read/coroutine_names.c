/* Takes the tag off a part's name. */
#include "read/coroutine_names.h"

#include "common/text/coroutine.h"

#include <string.h>

char *coroutine_name(struct functions *functions, uint32_t index)
{
    const char *name = function_name(functions, index);
    const char *tag = strstr(name, SLED_COROUTINE_TAG);

    return xalloc_format("%.*s", (int)(tag ? (size_t)(tag - name) : strlen(name)), name);
}
