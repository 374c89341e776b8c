/* Many globs at once, in a time that hardly depends on their number. A set gives the answers that
   sled_glob_matches would. Nothing here allocates, and one thread at a time may use a set. */
#ifndef SLED_COMMON_TEXT_GLOB_SET_H
#define SLED_COMMON_TEXT_GLOB_SET_H

#include "common/text/glob.h"

SLED_BEGIN_C

struct sled_glob_set;

/* `room` is at least the globs' lengths added up, and one more for each: for a list, its length and
   one. Little of the memory is ever touched. It must be zeroed, and aligned as malloc's is;
   the set has its address. */
size_t sled_glob_set_size(size_t room);
struct sled_glob_set *sled_glob_set_make(void *memory, size_t room);

/* Globs are numbered from 0 as they are added. Their text must outlive the set. */
void sled_glob_set_add(struct sled_glob_set *set, struct sled_glob glob);
void sled_glob_set_add_list(struct sled_glob_set *set, const char *list);
size_t sled_glob_set_count(const struct sled_glob_set *set);
struct sled_glob sled_glob_set_item(const struct sled_glob_set *set, size_t number);

/* One more than the number of the first glob that matches; or 0. */
size_t sled_glob_set_match(struct sled_glob_set *set, const struct sled_glob_subject *subject);

/* Whether the glob has matched in any call of the above. */
bool sled_glob_set_has_matched(const struct sled_glob_set *set, size_t number);

/* The numbers of the few globs that may match, in no order and valid until the next use of the
   set. Returns how many there are. */
size_t sled_glob_set_candidates(struct sled_glob_set *set, const struct sled_glob_subject *subject,
                                const uint32_t **numbers);

SLED_END_C

#endif
