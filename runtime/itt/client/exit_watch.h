/* Tells when a foreign library is about to clean up at exit, after which it must not be called.
   ITT has no call for that, and a collector may register an exit handler at any time: Intel's
   reference collector adds one whenever any client attaches. */
#ifndef SLED_ITT_CLIENT_EXIT_WATCH_H
#define SLED_ITT_CLIENT_EXIT_WATCH_H

enum watched_library {
    WATCHED_COLLECTOR,
    WATCHED_PROFILER,
    WATCHED_LIBRARIES,
};

/* Has `closing` run before each exit handler and the first destructor of the library that holds
   `address`. Call it once for each, under the loader's lock, before calling the library. */
void exit_watch(enum watched_library which, const void *address, void (*closing)(void));

#endif
