/* A library without sleds, whose functions between them use every way of passing values. */
#ifndef TESTSUITE_IMPORTS_LIBRARY_H
#define TESTSUITE_IMPORTS_LIBRARY_H

struct large {
    long words[40];
};

extern int lib_variable;

int lib_add(int one, int other);
int lib_nested(void); /* calls getppid */
int lib_nap(void);    /* for 20 ms */
int lib_swap_errno(int value);
int lib_call(int (*callback)(void));
double lib_weigh(int count, ...); /* pairs of a long and a double */
struct large lib_reverse(struct large large);
long double lib_halve(long double value);
int twice(int value);
int is_twice(int (*function)(int));
int lib_versioned(void);

#endif
