/* Reports each check on a line of its own; main returns `failures != 0`. */
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>

static int failures;

static void report(const char *name, int holds, const char *condition, int line)
{
    if (holds)
        printf("PASS %s\n", name);
    else
        printf("FAIL %s: line %d: %s\n", name, line, condition);
    fflush(stdout);
    failures += !holds;
}

#define EXPECT(name, ...) report(name, (__VA_ARGS__), #__VA_ARGS__, __LINE__)

#endif
