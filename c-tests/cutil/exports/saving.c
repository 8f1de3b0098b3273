/* A save that fails keeps the old file. One that works changes nothing but the content. */

#include "sandbox.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { LENGTH = 50000, NOBODY = 65534 };
static const char OLD[] = "# 0\n1 2 3 \n";
static int values[LENGTH];
static unsigned char pixels[LENGTH * 4];

/* The library's writes come here. No file can grow past `room`, and there the process dies if told to. */
static off_t room;
static int dies;

ssize_t write(int file, const void *bytes, size_t size)
{
    const off_t at = lseek(file, 0, SEEK_CUR);
    if (room && at >= room) {
        if (dies) {
            _exit(0);
        }
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, file, bytes, room && at + (off_t)size > room ? (size_t)(room - at) : size);
}

int fallocate(int file, int mode, off_t start, off_t size)
{
    if (room && start + size > room) {
        errno = ENOSPC;
        return -1;
    }
    return (int)syscall(SYS_fallocate, file, mode, start, size);
}

static int save(int kind, const char *name)
{
    switch (kind) {
    case 0:
        return cutWriteFilei(name, values, LENGTH, false);
    case 1:
        return shrWriteFileub(name, pixels, LENGTH, false);
    default:
        return cutSavePPM4ub(name, pixels, LENGTH, 1);
    }
}

static int save_one(const char *name)
{
    return cutWriteFilei(name, values, 1, false);
}

static int is_saved(const char *name)
{
    return holds(name, "# 0\n0 \n");
}

static struct stat status_of(const char *name)
{
    struct stat status = {0};
    lstat(name, &status);
    return status;
}

static void a_full_disk_changes_nothing(void)
{
    const struct timespec long_ago[] = {{1000, 0}, {1000, 0}};
    PUT("old", OLD);
    EXPECT(__func__, utimensat(AT_FDCWD, "old", long_ago, 0) == 0 && symlink("target", "dangling") == 0);
    room = 70000;
    for (int kind = 0; kind < 3; kind++) {
        EXPECT(__func__, !save(kind, "old") && holds("old", OLD) && complained("No space left"));
        EXPECT(__func__, status_of("old").st_size == sizeof OLD - 1 && status_of("old").st_mtime == 1000);
        EXPECT(__func__, !save(kind, "new") && access("new", F_OK) != 0);
        EXPECT(__func__, !save(kind, "dangling") && access("target", F_OK) != 0 &&
                             S_ISLNK(status_of("dangling").st_mode));
    }
    /* There is room for these values, though not for as many of the longest. */
    EXPECT(__func__, cutWriteFilei("old", values, 30000, false) && status_of("old").st_size == 60005);
    room = 0;
}

/* The limit also stops writes inside a file that is larger already. */
static void a_size_limit_changes_nothing(void)
{
    struct rlimit limit;
    PUT("old", OLD);
    PUT("large", OLD);
    EXPECT(__func__, truncate("large", 1000000) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    const struct rlimit low = {70000, limit.rlim_max};
    for (int kind = 0; kind < 3; kind++) {
        setrlimit(RLIMIT_FSIZE, &low);
        const int saved = save(kind, "old") || save(kind, "large");
        setrlimit(RLIMIT_FSIZE, &limit);
        EXPECT(__func__, !saved && holds("old", OLD) && holds("large", OLD) && complained("too large"));
    }
}

static void a_killed_save_leaves_nothing_that_reads(void)
{
    for (int kind = 0; kind < 3; kind++) {
        int *numbers = NULL;
        unsigned char *bytes = NULL;
        unsigned w = 0, h = 0;
        remove("cut");
        if (fork() == 0) {
            room = 70000;
            dies = 1;
            _exit(save(kind, "cut"));
        }
        wait(NULL);
        EXPECT(__func__, status_of("cut").st_size == 70000 && !cutReadFilei("cut", &numbers, &w, false));
        EXPECT(__func__, !cutReadFileub("cut", &bytes, &w, false) && !cutLoadPPMub("cut", &bytes, &w, &h));
    }
    EXPECT(__func__, complained("cut: line 1: the file is incomplete"));
}

static void the_file_stays_the_same_file(void)
{
    char seen[16] = "";
    PUT("file", OLD);
    const int held = open("file", O_RDONLY);
    EXPECT(__func__, !chmod("file", 0640) && !link("file", "hard") && !symlink("file", "soft"));
    EXPECT(__func__, save_one("soft") && is_saved("hard") && S_ISLNK(status_of("soft").st_mode));
    EXPECT(__func__, (status_of("file").st_mode & 0777) == 0640);
    EXPECT(__func__, read(held, seen, sizeof seen - 1) == 7 && !strcmp(seen, "# 0\n0 \n"));
    close(held);
}

static void streams_are_written_in_order(void)
{
    char seen[16] = "";
    EXPECT(__func__, save_one("/dev/stdout") && is_saved("stdout") && mkfifo("fifo", 0600) == 0);
    const int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    EXPECT(__func__,
           save_one("fifo") && read(reader, seen, sizeof seen - 1) == 7 && !strcmp(seen, "# 0\n0 \n"));
    close(reader);
}

static void only_the_files_own_permissions_count(void)
{
    const uid_t user = geteuid();
    EXPECT(__func__, mkdir("closed", 0700) == 0 && chdir("closed") == 0);
    PUT("open", OLD);
    PUT("guarded", OLD);
    EXPECT(__func__, !chmod("open", 0222) && !chmod("guarded", 0444) && !chmod(".", 0555));
    if (user == 0 && seteuid(NOBODY) != 0) {
        skip(__func__, "root may write anything, and cannot become another user here");
    } else {
        EXPECT(__func__, save_one("open") && !save_one("guarded") && holds("guarded", OLD));
        EXPECT(__func__, seteuid(user) == 0 && chmod("open", 0600) == 0 && is_saved("open"));
    }
    EXPECT(__func__, chmod(".", 0700) == 0 && chdir(sandbox) == 0);
}

int main(void)
{
    begin();
    run(a_full_disk_changes_nothing);
    run(a_size_limit_changes_nothing);
    run(a_killed_save_leaves_nothing_that_reads);
    run(the_file_stays_the_same_file);
    run(streams_are_written_in_order);
    run(only_the_files_own_permissions_count);
    return end();
}
