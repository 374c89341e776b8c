/* A thread can be renamed at any time, and by any other, with no sled to show it. */
#ifndef SLED_RECORDER_LOG_THREAD_NAMES_H
#define SLED_RECORDER_LOG_THREAD_NAMES_H

/* Tells the trace every thread's present name. Call with signals blocked, while the session cannot
   be released. It uses no thread-local storage. */
void thread_names_refresh(void);

#endif
