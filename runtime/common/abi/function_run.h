/* The records of a FUNCTION_RUN chunk. Each says how a function differs from the one before it in
   the chunk, since neighbours in a map lie close together and their names often begin alike.

   A record is four numbers, each 7 bits to a byte from the lowest with the top bit set in all but
   its last, and then a string:
     - the rise in id, which is never 0: a 0 is the chunk's padding;
     - the change in address, doubled, or if it is below 0, doubled and inverted;
     - the size of the code;
     - how many units of the name before this one begins with;
     - the rest of the name, with a NUL.
   Before the first record, the id and the address are 0 and the name is empty. */
#ifndef SLED_COMMON_ABI_FUNCTION_RUN_H
#define SLED_COMMON_ABI_FUNCTION_RUN_H

enum {
    SLED_RUN_NAME_UNIT = 4, /* bytes */
    /* So that a small chunk cannot stand for a great deal of text. */
    SLED_RUN_MOST_UNITS = 64,
    SLED_RUN_LONGEST_NUMBER = 10,
};

#endif
