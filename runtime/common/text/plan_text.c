/* A plan is mostly zeros, and each request to a process that is attached to costs a visit. */
#include "common/text/plan_text.h"

#include <string.h>

enum {
    LONGEST_RUN = 0xff,
};

size_t sled_plan_encode(const unsigned char *bytes, size_t size, struct text *text)
{
    size_t taken = 0;

    while (taken < size && text->length + sizeof ".ff" < text->size) {
        unsigned zeros = 0;

        while (zeros < LONGEST_RUN && taken + zeros < size && !bytes[taken + zeros])
            zeros++;
        text_format(text, "%s%02x", zeros > 1 ? "." : "", zeros > 1 ? zeros : bytes[taken]);
        taken += zeros > 1 ? zeros : 1;
    }
    return taken;
}

static int digit_value(char digit)
{
    return digit >= '0' && digit <= '9'   ? digit - '0'
           : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10
                                          : -1;
}

bool sled_plan_decode(const char *text, unsigned char *bytes, size_t size, size_t *filled)
{
    for (; *text; text += 2) {
        const bool is_run = *text == '.';

        text += is_run;
        if (digit_value(text[0]) < 0 || digit_value(text[1]) < 0)
            return false;

        const int number = digit_value(text[0]) << 4 | digit_value(text[1]);
        const size_t count = is_run ? (size_t)number : 1;

        if (count > size - *filled)
            return false;
        memset(bytes + *filled, is_run ? 0 : number, count);
        *filled += count;
    }
    return true;
}
