/* Linked into a copy of tfev, this makes one call fail. TFEV_FAULT="write 3" fails the third write, and
 * "write 3 onward" every later one too. When main has returned, one more line on stderr tells how many calls
 * failed, and how many blocks of memory and descriptors were never given back.
 *
 * "append 1 onward" and "rename 1 onward" refuse those as the mount of an object store does, and "mount 1
 * onward" refuses both.
 *
 * The linker's --wrap catches tfev's own system calls. The allocator is replaced for the whole process, so
 * that it also fails inside cJSON, zlib, libpng and the C library. That takes glibc. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MOST_BLOCKS 100000
#define MOST_DESCRIPTORS 64

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

static struct {
	char kind[16];
	unsigned long first;
	bool onward;
} plan;

static atomic_bool running;
static _Thread_local bool spared;
static atomic_ulong calls, failures;

static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MOST_BLOCKS];
static size_t block_count;

static bool fails(const char *kind, int cause)
{
	if (!running || spared || strcmp(kind, plan.kind) != 0)
		return false;

	unsigned long call = ++calls;

	if (plan.onward ? call < plan.first : call != plan.first)
		return false;
	failures++;
	errno = cause;
	return true;
}

static void *remember(void *block)
{
	if (block && running) {
		pthread_mutex_lock(&blocks_lock);
		if (block_count == MOST_BLOCKS)
			abort();
		blocks[block_count++] = block;
		pthread_mutex_unlock(&blocks_lock);
	}
	return block;
}

static void forget(const void *block)
{
	if (!block || !running)
		return;
	pthread_mutex_lock(&blocks_lock);
	for (size_t i = block_count; i-- > 0;) {
		if (blocks[i] == block) {
			blocks[i] = blocks[--block_count];
			break;
		}
	}
	pthread_mutex_unlock(&blocks_lock);
}

/* The real allocator is the sanitizer's if there is one, and otherwise glibc's. */
#define ALLOCATOR(type, name, parameters)                       \
	__attribute__((weak)) type __interceptor_##name parameters; \
	type __libc_##name parameters
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

ALLOCATOR(void *, malloc, (size_t));
ALLOCATOR(void *, calloc, (size_t, size_t));
ALLOCATOR(void *, realloc, (void *, size_t));
ALLOCATOR(void, free, (void *));
void __libc_freeres(void);

void *malloc(size_t size)
{
	return fails("allocation", ENOMEM) ? NULL : remember(REAL(malloc)(size));
}

void *calloc(size_t count, size_t size)
{
	return fails("allocation", ENOMEM) ? NULL : remember(REAL(calloc)(count, size));
}

void *realloc(void *block, size_t size)
{
	if (fails("allocation", ENOMEM))
		return NULL;
	forget(block);
	return remember(REAL(realloc)(block, size));
}

void free(void *block)
{
	forget(block);
	REAL(free)(block);
}

/* The same names are listed in tests.mk, for the linker. */
#define WRAP(type, name, parameters) \
	type __real_##name parameters;   \
	type __wrap_##name parameters;   \
	type __wrap_##name parameters

static int stop_sparing(int result)
{
	spared = false;
	return result;
}

/* glibc's setenv loses track of memory if an allocation fails midway, so it fails as a whole. */
#define AS_ONE_ALLOCATION(call, failure) \
	(fails("allocation", ENOMEM) ? (failure) : (spared = true, stop_sparing(call)))

WRAP(int, setenv, (const char *name, const char *value, int overwrite))
{
	return AS_ONE_ALLOCATION(__real_setenv(name, value, overwrite), -1);
}

static bool is_refused(const char *kind, int cause)
{
	return fails(kind, cause) || fails("mount", cause);
}

/* As on a disk that fills up, half is written, and only the call for the rest fails. */
WRAP(ssize_t, write, (int fd, const void *bytes, size_t size))
{
	static atomic_bool full;

	if ((fcntl(fd, F_GETFL) & O_APPEND) && is_refused("append", ESPIPE))
		return -1;

	/* The pipe to the importer of --tee, the only non-blocking one, never leads to a disk. */
	if ((fcntl(fd, F_GETFL) & O_NONBLOCK) && lseek(fd, 0, SEEK_CUR) < 0)
		return __real_write(fd, bytes, size);
	if (atomic_exchange(&full, false)) {
		errno = ENOSPC;
		return -1;
	}
	if (!fails("write", ENOSPC))
		return __real_write(fd, bytes, size);
	if (size < 2 || failures > 1)
		return -1;
	full = true;
	return __real_write(fd, bytes, size / 2);
}

/* Nothing here outlives a power cut, so the disk need not be waited for. */
WRAP(int, fsync, (int fd))
{
	return fails("sync", EIO) ? -1 : 0;
}

/* A network file system may report a failed write only now. The descriptor is closed all the same. */
WRAP(int, close, (int fd))
{
	bool was_written = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
	int result = __real_close(fd);

	return was_written && fails("close", EIO) ? -1 : result;
}

WRAP(ssize_t, read, (int fd, void *into, size_t size))
{
	return fails("read", EIO) ? -1 : __real_read(fd, into, size);
}

WRAP(ssize_t, pread64, (int fd, void *into, size_t size, off_t offset))
{
	return fails("read", EIO) ? -1 : __real_pread64(fd, into, size, offset);
}

WRAP(int, mkdir, (const char *path, mode_t mode))
{
	return fails("naming", ENOSPC) ? -1 : __real_mkdir(path, mode);
}

WRAP(int, rename, (const char *from, const char *to))
{
	return fails("naming", ENOSPC) || is_refused("rename", ENOSYS) ? -1 : __real_rename(from, to);
}

WRAP(int, link, (const char *from, const char *to))
{
	return fails("naming", ENOSPC) ? -1 : __real_link(from, to);
}

/* The date stands still, so that two runs can be compared byte for byte. */
WRAP(int, clock_gettime, (clockid_t clock, struct timespec *time))
{
	*time = (struct timespec){.tv_sec = 1500000000};
	return clock == CLOCK_REALTIME ? 0 : __real_clock_gettime(clock, time);
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = STDERR_FILENO + 1; fd < MOST_DESCRIPTORS; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

static void read_plan(const char *text)
{
	size_t size = strcspn(text, " ");
	char *rest;

	snprintf(plan.kind, sizeof plan.kind, "%.*s", (int)size, text);
	plan.first = strtoul(text + size, &rest, 10);
	plan.onward = strcmp(rest, " onward") == 0;
}

WRAP(int, main, (int argc, char **argv))
{
	const char *text = getenv("TFEV_FAULT");
	int inherited = count_descriptors();

	read_plan(text ? text : "");
	running = true;

	int status = __real_main(argc, argv);

	plan.kind[0] = '\0';
	__libc_freeres(); /* What the C library keeps for itself, such as the time zone, is no leak. */
	running = false;
	dprintf(STDERR_FILENO, "injected: %lu %zu %d\n", (unsigned long)failures, block_count,
	        count_descriptors() - inherited);
	return status;
}

/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
