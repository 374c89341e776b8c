/* The files, errors and locks of the pieces' paths, and what the locks' holders were doing. */
#ifndef SLED_TOOLS_REQUEST_REASONS_H
#define SLED_TOOLS_REQUEST_REASONS_H

#include "analysis/request_explain.h"

/* After requests_explain. It replays again only if some piece called a library. */
void request_reasons_find(struct request_stories *stories, const struct requests *requests,
                          struct traces *traces);

#endif
