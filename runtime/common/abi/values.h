/* A value plan: how to find and show the values of one module's functions. A tool makes it from
   the debug information, the runtime follows it, and a VALUE_PLAN chunk hands it to readers.

   A plan is its head, then its functions, recipes and enumerators, then its strings, each with a
   NUL, and zeros up to a multiple of 8. A string is named by its offset among those. */
#ifndef SLED_COMMON_ABI_VALUES_H
#define SLED_COMMON_ABI_VALUES_H

#include "common/abi/portable.h"

#define SLED_VALUE_PLAN_MAGIC 0x314c5056U
#define SLED_VALUE_PLAN_MAX_SIZE (16U << 20)
#define SLED_MOST_VALUES 32      /* of one function */
#define SLED_MOST_TEXTS 8        /* among those */
#define SLED_MOST_TEXT_BYTES 256 /* of each */
#define SLED_MOST_LOADS 8        /* in one route */

struct sled_value_plan {
    uint32_t magic;
    uint32_t size; /* with this head */
    uint32_t function_count;
    uint32_t recipe_count;
    uint32_t enumerator_count;
    uint32_t strings_size;
};
SLED_ASSERT_SIZE(struct sled_value_plan, 24);

/* In order of `index`, which is its place in the module's map, from 0. */
struct sled_valued_function {
    uint32_t index;
    uint32_t first_recipe;
    uint32_t recipe_count;
    uint32_t reserved;
};
SLED_ASSERT_SIZE(struct sled_valued_function, 16);

enum sled_route_source {
    SLED_FROM_NOWHERE,  /* there is no route */
    SLED_FROM_REGISTER, /* at the sled, by its DWARF number; of a vector, the low 8 bytes */
    SLED_FROM_STACK,    /* the stack pointer at the entry; the first load from there is safe */
    SLED_FROM_CONSTANT, /* 0, so offsets[0] is the constant */
    SLED_FROM_MODULE,   /* the module's load bias */
};

/* How to find one word. Start with the source plus offsets[0]. Then for each load n, from 1, read
   at that address and add offsets[n]. The last load reads `load_size` bytes, and the others a
   pointer. The value is `bit_size` bits of the result, from bit `bit_offset`. */
struct sled_value_route {
    uint8_t source; /* enum sled_route_source */
    uint8_t register_number;
    uint8_t loads;
    uint8_t load_size; /* 1 to 8 */
    uint8_t bit_offset;
    uint8_t bit_size; /* 1 to 64 */
    uint8_t is_signed;
    uint8_t reserved;
    int64_t offsets[SLED_MOST_LOADS + 1];
};
SLED_ASSERT_SIZE(struct sled_value_route, 80);

enum sled_value_form {
    SLED_FORM_INTEGER = 1,
    SLED_FORM_HEX, /* a pointer, or :hex */
    SLED_FORM_BOOL,
    SLED_FORM_ENUM,
    SLED_FORM_FLOAT, /* of 32 or 64 bits */
    /* `route` gives its address. It has as many bytes as `length` gives, if that is a route, or
       else ends at a NUL; and no more than `most_bytes`, if that is not 0. */
    SLED_FORM_TEXT,
    /* These two have no route, and no word in an event. `reason` says more. */
    SLED_FORM_REMOVED,     /* by the compiler */
    SLED_FORM_UNSUPPORTED, /* Sled cannot find or show it */
};

enum sled_value_use {
    SLED_USE_SHOWN = 1 << 0,    /* values= asks for it */
    SLED_USE_FOLLOWED = 1 << 1, /* follow= does: it names the call's request */
    SLED_USE_AT_EXIT = 1 << 2,  /* it is the result or a part of that, and read at the exit */
};

struct sled_value_recipe {
    uint8_t form; /* enum sled_value_form */
    uint8_t uses; /* enum sled_value_use */
    uint16_t most_bytes;
    uint32_t name;   /* its expression, with `.` for `->` and no suffix */
    uint32_t reason; /* a few words, or an empty string */
    uint32_t first_enumerator;
    uint32_t enumerator_count;
    uint32_t reserved;
    struct sled_value_route route;
    struct sled_value_route length;
};
SLED_ASSERT_SIZE(struct sled_value_recipe, 184);

struct sled_enumerator {
    uint64_t value; /* as sled_route_value gives it */
    uint32_t name;
    uint32_t reserved;
};
SLED_ASSERT_SIZE(struct sled_enumerator, 16);

/* The body of a VALUE_PLAN chunk. Then the plan. */
struct sled_trace_value_plan {
    uint32_t first_id; /* the module's */
    uint32_t reserved;
};
SLED_ASSERT_SIZE(struct sled_trace_value_plan, 8);

/* A VALUES or RESULTS event has a word for each of the function's recipes that has a route and is
   read at that end, in their order: the route's result before its bits are picked, or for a text
   how many bytes were kept. If any is a text or is not whole, a word follows with two bits of this
   for each, from the lowest. Then come the texts, each with zeros up to a multiple of 8. */
enum sled_value_state {
    SLED_VALUE_WHOLE,
    SLED_VALUE_CUT,        /* a text that goes on past the limit */
    SLED_VALUE_UNREADABLE, /* a pointer on the way was bad, or the text ran into bad memory */
    SLED_VALUE_NULL,       /* unreadable, because a pointer on the way was null */
};

#define SLED_VALUE_STATE_BITS 2

static inline const struct sled_valued_function *
sled_plan_functions(const struct sled_value_plan *plan)
{
    return (const struct sled_valued_function *)(plan + 1);
}

static inline const struct sled_value_recipe *sled_plan_recipes(const struct sled_value_plan *plan)
{
    return (const struct sled_value_recipe *)(sled_plan_functions(plan) + plan->function_count);
}

static inline const struct sled_enumerator *
sled_plan_enumerators(const struct sled_value_plan *plan)
{
    return (const struct sled_enumerator *)(sled_plan_recipes(plan) + plan->recipe_count);
}

static inline const char *sled_plan_string(const struct sled_value_plan *plan, uint32_t offset)
{
    return (const char *)(sled_plan_enumerators(plan) + plan->enumerator_count) + offset;
}

static inline bool sled_recipe_has_route(const struct sled_value_recipe *recipe)
{
    return recipe->form < SLED_FORM_REMOVED;
}

/* Picks the value's bits from a route's result, and extends its sign. */
static inline uint64_t sled_route_value(const struct sled_value_route *route, uint64_t result)
{
    const unsigned spare = 64U - route->bit_size;
    const uint64_t high = result >> route->bit_offset << spare;

    return route->is_signed ? (uint64_t)((int64_t)high >> spare) : high >> spare;
}

/* Whether `size` bytes are a plan that keeps every limit, and points nowhere outside itself. */
bool sled_plan_is_sound(const struct sled_value_plan *plan, size_t size);

/* NULL if the plan has nothing for it. */
const struct sled_valued_function *sled_plan_find(const struct sled_value_plan *plan,
                                                  uint32_t index);

#endif
