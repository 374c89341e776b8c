/* Scenarios for idle=: an event loop, each of whose turns waits and then works. */
#include "scenario.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

static int poller = -1;

TRACED static void await_events(int milliseconds)
{
    static struct epoll_event event;

    if (poller < 0)
        poll(NULL, 0, milliseconds);
    else
        epoll_wait(poller, &event, 1, milliseconds);
    NOT_A_TAIL_CALL();
}

TRACED static void await_twice(int milliseconds)
{
    await_events(milliseconds / 2);
    await_events(milliseconds / 2);
    NOT_A_TAIL_CALL();
}

TRACED static void work(int milliseconds)
{
    if (milliseconds)
        usleep(milliseconds * 1000);
    NOT_A_TAIL_CALL();
}

TRACED static void turn(long number, int idle, int busy)
{
    (void)number;
    work(busy / 2);
    await_twice(idle);
    work(busy / 2);
    NOT_A_TAIL_CALL();
}

/* Only turn 2 is busy, and turn 1 is the longest. */
SCENARIO void loop(void)
{
    turn(1, 500, 0);
    turn(2, 160, 240);
    turn(3, 0, 0);
    NOT_A_TAIL_CALL();
}

/* At stuck=400ms it has 40 ms left as it goes idle, and is stuck for 320 ms afterwards. A watchdog
   that looked only every 400 ms meanwhile would next do so once it is over. */
SCENARIO void resumes(void)
{
    turn(2, 60, 720);
    NOT_A_TAIL_CALL();
}

SCENARIO void epoll_loop(void)
{
    poller = epoll_create1(0);
    loop();
    NOT_A_TAIL_CALL();
}

SCENARIO void hot_loop(void)
{
    for (long i = 0; i < 50000; i++)
        turn(0, 0, 0);
    turn(1, 300, 0);
    NOT_A_TAIL_CALL();
}
