/* Uses all of sled/jit.h, as C or as C++. */
#include <sled/jit.h>

int main(void)
{
    static const char *const strings[] = {"f"};
    static const struct sled_jit_method method = {1, 0x1000, 16, 1, 0, 0, 0, NULL, 0};
    const struct sled_jit_batch batch = SLED_JIT_BATCH(&method, 1, strings, 1);
    struct sled_jit_range range = {1, 2};
    struct sled_jit_error error;
    char bytes[128];
    long size = sled_jit_encode(&batch, bytes, sizeof bytes, &error);
    struct sled_jit_batch *decoded = sled_jit_decode(bytes, (size_t)size, &error);

    sled_jit_register(decoded, NULL);
    sled_jit_free(decoded);
    size = sled_jit_encode_unloads(&range, 1, bytes, sizeof bytes, NULL);
    sled_jit_decode_unloads(bytes, (size_t)size, &range, 1, NULL);
    return sled_jit_register_code(2, "g", strings, 1) + sled_jit_unregister(&range, 1, NULL);
}
