/* LLVM ORC's wire format. It is little-endian with no padding, and a sequence or string is a u64
   count and then its items:

       batch    = sequence<method> sequence<string>
       method   = sequence<(u32 end, u32 line)>  u64 address  u64 size  u64 id
                  u32 name  u32 class file  u32 source file  u32 parent
       unloaded = sequence<(u64 first id, u64 count)>

   Call with signals blocked. Those that return long give minus an error number on failure, with
   its cause in `cause`. */
#ifndef SLED_JIT_WIRE_H
#define SLED_JIT_WIRE_H

#include "jit/batch.h"

long wire_encode(const struct sled_jit_batch *batch, void *bytes, size_t capacity,
                 struct text *cause);
long wire_decode(const void *bytes, size_t size, struct sled_jit_batch **batch, struct text *cause);
void wire_free(struct sled_jit_batch *decoded);

long wire_encode_unloads(const struct sled_jit_range *ranges, size_t count, void *bytes,
                         size_t capacity, struct text *cause);
long wire_decode_unloads(const void *bytes, size_t size, struct sled_jit_range *ranges,
                         size_t capacity, struct text *cause);

#endif
