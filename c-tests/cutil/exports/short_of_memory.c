/* With any amount of memory left, a function works or fails, and never ends the program. */

#include "sandbox.h"
#include "workloads.h"

#include <malloc.h>

/* glibc's own allocator, behind one that has only so many bytes `left`. */
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
static long left = 1L << 40;

void *realloc(void *block, size_t size)
{
    const long before = (long)malloc_usable_size(block);
    void *const resized = (long)size - before <= left ? __libc_realloc(block, size) : NULL;
    left -= resized ? (long)malloc_usable_size(resized) - before : 0;
    return resized;
}

void *malloc(size_t size)
{
    return realloc(NULL, size);
}

void *calloc(size_t count, size_t size)
{
    void *const block = realloc(NULL, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void free(void *block)
{
    left += (long)malloc_usable_size(block);
    __libc_free(block);
}

static int with_memory(long bytes, int (*work)(void))
{
    const long plenty = left;
    left = bytes;
    const int worked = work();
    left = plenty;
    return worked;
}

static void every_limit_is_survived(void)
{
    for (size_t at = 0; at < COUNT(WORKLOADS); at++) {
        long bytes = 0;
        for (; bytes < 4 << 20 && !with_memory(bytes, WORKLOADS[at].run); bytes += 16 + bytes / 16) {
        }
        EXPECT(WORKLOADS[at].name, bytes < 4 << 20);
    }
    for (long bytes = 0; bytes < 400000; bytes += 16 + bytes / 200) {
        with_memory(bytes, use_wrongly);
    }
    EXPECT(__func__, complained("failed\n  cause: there is not enough memory"));
}

static int log_the_bad_news(void)
{
    return shrLogEx(LOGBOTH | ERRORMSG, 2, "malloc\n") == 2;
}

static void a_program_can_log_that_it_has_no_memory(void)
{
    shrSetLogFileName("last");
    shrLog("so far so good");
    EXPECT(__func__, with_memory(0, log_the_bad_news));
    EXPECT(__func__, holds("last", "so far so good\n !!! Error # 2 at malloc\n"));
    EXPECT(__func__, holds("stdout", "so far so good\n !!! Error # 2 at malloc\n"));
}

int main(void)
{
    begin();
    run(every_limit_is_survived);
    run(a_program_can_log_that_it_has_no_memory);
    return end();
}
