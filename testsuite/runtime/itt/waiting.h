/* The pipes between straight.c and waiting_collector.c. */
#ifndef TESTSUITE_WAITING_H
#define TESTSUITE_WAITING_H

enum {
    INSIDE_WRITER = 100,
    GO_ON_READER = 101,
};

#endif
