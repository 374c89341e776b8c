/* Writes the values of typed_value.h so that they read back exactly. */
#include "util/typed_value.h"

#include "util/escape.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_double(FILE *output, uint64_t bits, const char *quote)
{
    char text[32];
    double number;

    memcpy(&number, &bits, sizeof number);
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    if (isfinite(number))
        fputs(text, output);
    else
        fprintf(output, "%s%s%s", quote, isnan(number) ? "nan" : text, quote);
}

static void write_numbers(FILE *output, const struct value *value, const char *separator,
                          const char *quote)
{
    for (size_t i = 0; i < value->count; i++) {
        fputs(i ? separator : "", output);
        if (value->type == SLED_VALUE_DOUBLE)
            write_double(output, value->words[i], quote);
        else if (value->type == SLED_VALUE_SIGNED)
            fprintf(output, "%" PRId64, (int64_t)value->words[i]);
        else
            fprintf(output, "%" PRIu64, value->words[i]);
    }
}

void value_write_json(FILE *output, const struct value *value)
{
    if (!value->type) {
        fputs("null", output);
    } else if (value->type == SLED_VALUE_TEXT) {
        escape_json(output, value->text);
    } else {
        fputs(value->count == 1 ? "" : "[", output);
        write_numbers(output, value, ",", "\"");
        fputs(value->count == 1 ? "" : "]", output);
    }
}

void value_write(FILE *output, const struct value *value,
                 void (*write_text)(FILE *output, const char *text))
{
    if (value->type == SLED_VALUE_TEXT)
        write_text(output, value->text);
    else
        write_numbers(output, value, " ", "");
}
