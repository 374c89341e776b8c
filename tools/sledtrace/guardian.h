/* A detached copy of this tool, which finishes its work if the tool is killed. */
#ifndef SLED_TOOLS_GUARDIAN_H
#define SLED_TOOLS_GUARDIAN_H

/* It will know only what the tool knows now, so post it again after learning more; that relieves
   the earlier one. It calls `finish` once the tool has gone, with no terminal and no output. */
void guardian_post(void (*finish)(void *argument), void *argument);
void guardian_dismiss(void);

#endif
