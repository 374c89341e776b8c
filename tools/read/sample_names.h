/* Turns the addresses of a sample into functions, which it adds if they were never traced. */
#ifndef SLED_TOOLS_SAMPLE_NAMES_H
#define SLED_TOOLS_SAMPLE_NAMES_H

#include "read/model.h"

enum frame_nature {
    FRAME_OF_PROGRAM, /* in a binary that has sleds */
    FRAME_INLINED,    /* into the frame before it */
    FRAME_OF_LIBRARY, /* the first in a binary that has none, and stands for all the rest there */
    FRAME_OF_RUNTIME, /* Sled's own, as in the wrapper of a library's function; it has no name */
};

struct named_frame {
    uint32_t function;
    enum frame_nature nature;
};

typedef ARRAY(struct named_frame) named_frames;

struct sample_names *sample_names_open(struct functions *functions);
void sample_names_close(struct sample_names *names);

/* Fills `frames`, outermost first. Warns once of each binary whose functions cannot be named. */
void sample_names_find(struct sample_names *names, const struct trace *trace,
                       const struct sled_sample *sample, named_frames *frames);

#endif
