/* Gets plans by running sledctl, since the runtime itself reads no debug information. */
#ifndef SLED_PLANS_PLANNER_H
#define SLED_PLANS_PLANNER_H

#include "session/options.h"

/* At start-up, since the program may set a seccomp filter before it calls sled_start. */
void planner_init(void);

/* As ordinary code, before a session starts. */
void planner_prepare(void);

plan_finder planner_find_plan;

#endif
