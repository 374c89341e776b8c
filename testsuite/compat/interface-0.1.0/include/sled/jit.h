/* Describes generated code to the JIT profiler in INTEL_JIT_PROFILER64, to the trace, and with
   perf= to Linux perf; and reads and writes LLVM ORC's wire format. Link with -lsled.

   Every function is thread-safe, but none is for signal handlers. A failure returns -1 or NULL,
   sets errno, and has no other effect. Its cause goes to `error`, or if that is NULL, to standard
   error. Success keeps errno.

   With -DSLED_DISABLE no library is needed and no argument is evaluated: registering and
   unregistering succeed, and encoding and decoding fail. */
#ifndef SLED_JIT_H
#define SLED_JIT_H

#include "sled.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What sled_jit_register takes; past these it fails with E2BIG. */
#define SLED_JIT_MAX_METHODS (1U << 20) /* in a batch */
#define SLED_JIT_MAX_LINES (1U << 20)   /* in a method */
#define SLED_JIT_MAX_BYTES (256U << 20) /* of the lines and names of all a batch's methods */
#define SLED_JIT_MAX_CODE_SIZE 0xffffffffU
/* The trace and perf get this many bytes of a name. */
#define SLED_JIT_LONGEST_NAME 65535U

/* The code from the previous entry's end, or from offset 0, up to `end` comes from `line`. */
struct sled_jit_line {
    uint32_t end;
    uint32_t line;
};

struct sled_jit_method {
    uint64_t id; /* any number: it is only for unregistering, and methods may share one */
    uint64_t address;
    uint64_t code_size;
    uint32_t name; /* these three count the batch's strings from 1; 0 is none */
    uint32_t class_file;
    uint32_t source_file;
    uint32_t parent; /* the batch's method that this is inlined into, from 1; 0 is none */
    const struct sled_jit_line *lines;
    size_t line_count;
};

struct sled_jit_batch {
    size_t size;        /* of this struct, which may grow */
    size_t method_size; /* of one method, which may too */
    const struct sled_jit_method *methods;
    size_t method_count;
    const char *const *strings; /* each ends with a NUL */
    size_t string_count;
    const size_t *string_lengths; /* NULL, unless strings that hold NULs are to be encoded */
};

/* An initialiser for a struct sled_jit_batch. */
#define SLED_JIT_BATCH(methods, method_count, strings, string_count)                              \
    {                                                                                             \
        sizeof(struct sled_jit_batch), sizeof(struct sled_jit_method), (methods), (method_count), \
            (strings), (string_count), NULL                                                       \
    }

/* The ids from `first`. One that would pass the largest id ends there. */
struct sled_jit_range {
    uint64_t first;
    uint64_t count;
};

struct sled_jit_error {
    char text[256];
};

/* Counts from 0. Read a decoded batch with this, since a later library's methods may be larger. */
static SLED_INLINE const struct sled_jit_method *
sled_jit_method_at(const struct sled_jit_batch *batch, size_t index)
{
    const void *method = (const char *)batch->methods + index * batch->method_size;

    return (const struct sled_jit_method *)method;
}

#ifndef SLED_DISABLE

/* Call it once the code is in place, and before it runs. The batch is copied. EINVAL for an index
   out of range or a cycle of parents. */
SLED_API int sled_jit_register(const struct sled_jit_batch *batch, struct sled_jit_error *error);

/* Unloads the methods that have these ids, and those inlined into them. Other ids are passed over,
   at no cost. */
SLED_API int sled_jit_unregister(const struct sled_jit_range *ranges, size_t count,
                                 struct sled_jit_error *error);

/* Both return the size of the encoding, and write it only if that is at most `capacity`. */
SLED_API long sled_jit_encode(const struct sled_jit_batch *batch, void *bytes, size_t capacity,
                              struct sled_jit_error *error);
SLED_API long sled_jit_encode_unloads(const struct sled_jit_range *ranges, size_t count,
                                      void *bytes, size_t capacity, struct sled_jit_error *error);

/* The batch does not refer to `bytes`; give it to sled_jit_free. EINVAL unless they are exactly one
   sound batch. */
SLED_API struct sled_jit_batch *sled_jit_decode(const void *bytes, size_t size,
                                                struct sled_jit_error *error);
SLED_API void sled_jit_free(struct sled_jit_batch *decoded);

/* Returns the number of ranges, and writes them only if that is at most `capacity`. */
SLED_API long sled_jit_decode_unloads(const void *bytes, size_t size, struct sled_jit_range *ranges,
                                      size_t capacity, struct sled_jit_error *error);

/* A batch of one method that has only a name. */
static SLED_INLINE int sled_jit_register_code(uint64_t id, const char *name, const void *code,
                                              size_t code_size)
{
    const struct sled_jit_method method = {id, (uintptr_t)code, code_size, 1, 0, 0, 0, NULL, 0};
    const struct sled_jit_batch batch = SLED_JIT_BATCH(&method, 1, &name, 1);

    return sled_jit_register(&batch, NULL);
}

#else

#define SLED_UNUSED3(a, b, c) (SLED_UNUSED2(a, b), SLED_UNUSED(c))
#define SLED_UNUSED4(a, b, c, d) (SLED_UNUSED3(a, b, c), SLED_UNUSED(d))
#define SLED_UNUSED5(a, b, c, d, e) (SLED_UNUSED4(a, b, c, d), SLED_UNUSED(e))
#define sled_jit_register(batch, error) SLED_RESULT(SLED_UNUSED2(batch, error), 0)
#define sled_jit_unregister(ranges, count, error) SLED_RESULT(SLED_UNUSED3(ranges, count, error), 0)
#define sled_jit_register_code(id, name, code, code_size) \
    SLED_RESULT(SLED_UNUSED4(id, name, code, code_size), 0)
#define sled_jit_encode(batch, bytes, capacity, error) \
    SLED_RESULT(SLED_UNUSED4(batch, bytes, capacity, error), -1)
#define sled_jit_encode_unloads(ranges, count, bytes, capacity, error) \
    SLED_RESULT(SLED_UNUSED5(ranges, count, bytes, capacity, error), -1)
#define sled_jit_decode_unloads sled_jit_encode_unloads
#define sled_jit_decode(bytes, size, error) \
    (SLED_UNUSED3(bytes, size, error), (struct sled_jit_batch *)0)
#define sled_jit_free(decoded) SLED_UNUSED(decoded)

#endif

#ifdef __cplusplus
}
#endif

#endif
