/* Fuzzes SLED_OPTIONS. */
#include "session/options.h"
#include "os/message.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

/* Formats the line as the runtime would, and prints nothing. */
void message(const char *format, ...)
{
    char bytes[256];
    struct text line = text_in(bytes, sizeof bytes);
    va_list arguments;

    va_start(arguments, format);
    text_format_list(&line, format, arguments);
    va_end(arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *storage = malloc(options_storage_size(text));
    char bytes[512];
    struct text error = text_in(bytes, sizeof bytes);
    struct options options;
    const bool accepted = options_parse(&options, text, storage, &error);

    fuzz_require(accepted == (error.length == 0), "options are accepted, or refused with a reason");
    fuzz_require(!error.overflowed, "the reason is short");
    if (accepted) {
        fuzz_require(strcmp(options.text, text) == 0, "the text is kept as given");
        fuzz_require(options.output[0] && options.max_size, "the output has a name and room");
        options_restrict_to(&options, MODE_OFF);
    }
    free(storage);
    free(text);
    return 0;
}
