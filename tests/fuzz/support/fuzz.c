#include "fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static char file_path[PATH_MAX];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz((struct tfev_str){(const char *)data, size});
	return 0;
}

void give_up(const char *fault)
{
	(void)fprintf(stderr, "fault: %s\n", fault);
	abort();
}

void require_no(const char *fault)
{
	if (fault)
		give_up(fault);
}

bool accepted(enum tfev_status status, const struct tfev_error *err)
{
	if (status == TFEV_OK || status == TFEV_END)
		return status == TFEV_OK;
	if (status == TFEV_NOMEM || status == TFEV_IO)
		give_up(err->message);
	REQUIRE(strlen(err->message) > 0);
	return false;
}

static void remove_file(void)
{
	unlink(file_path);
}

const char *as_file(struct tfev_str bytes)
{
	static int fd = -1;

	if (fd < 0) {
		const char *directory = getenv("TMPDIR");

		snprintf(file_path, sizeof file_path, "%s/tfev-fuzz-XXXXXX", directory ? directory : "/tmp");
		fd = mkstemp(file_path);
		REQUIRE(fd >= 0 && atexit(remove_file) == 0);
	}
	REQUIRE(pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
	REQUIRE(ftruncate(fd, (off_t)bytes.size) == 0);
	return file_path;
}

void touch(struct tfev_str bytes)
{
	struct tfev_buf copy = {0};

	tfev_buf_add(&copy, bytes);
	tfev_buf_free(&copy);
}
