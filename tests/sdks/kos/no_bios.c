// Lets KallistiOS start under the tests' boot ROM, which has no system calls: there is no disc and
// no flash, and the font is whatever lies at the ROM's start. The glue is given
// -Dfs_read=slow_read, which takes as long as a drive and fails once in the course of a stream.
#include <errno.h>
#include <kos/fs.h>
#include <kos/init.h>
#include <kos/thread.h>

static int refuse(void)
{
    return -1;
}

static int give_zero(void)
{
    return 0;
}

static void set_vectors(void)
{
    enum { SYSTEM_INFO, FONT, FLASH, DRIVE };
    int (*volatile * vectors)(void) = (void *)0x8C0000B0;
    vectors[SYSTEM_INFO] = vectors[FONT] = give_zero;
    vectors[FLASH] = vectors[DRIVE] = refuse;
}

KOS_INIT_EARLY(set_vectors);

ssize_t slow_read(file_t file, void *buffer, size_t bytes)
{
    enum { READ_MS = 30, FAILING_READ = 7 };
    static int reads;
    thd_sleep(READ_MS);
    if (++reads != FAILING_READ)
        return fs_read(file, buffer, bytes);
    errno = EIO;
    return -1;
}
