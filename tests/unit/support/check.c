#include "check.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/directory.h"
#include "base/escape.h"
#include "base/file.h"

#define LONGEST_SHOWN 400

struct tfev_error failure;
struct tfev_buf built;

static char scratch_directory[PATH_MAX / 2];

static void show(const char *label, struct tfev_str bytes)
{
	struct tfev_buf text = {0};

	tfev_escape_terminal(&text, tfev_str_head(bytes, TFEV_MIN(bytes.size, LONGEST_SHOWN)));
	print_error("%s (%zu bytes): %s\n", label, bytes.size, tfev_buf_cstr(&text));
	tfev_buf_free(&text);
}

void check_status(enum tfev_status found, enum tfev_status wanted, const char *part, const char *file,
                  int line)
{
	if (found == wanted && strstr(failure.message, part))
		return;
	print_error("status %d, not %d with \"%s\"; the last message is: %s\n", found, wanted, part,
	            failure.message);
	_fail(file, line);
}

void check_bytes(struct tfev_str found, struct tfev_str wanted, const char *file, int line)
{
	if (found.size == wanted.size && (!found.size || memcmp(found.data, wanted.data, found.size) == 0))
		return;
	show("found ", found);
	show("wanted", wanted);
	_fail(file, line);
}

void check_near(double found, double wanted, double tolerance, const char *file, int line)
{
	if (found == wanted || fabs(found - wanted) <= tolerance || (isnan(found) && isnan(wanted)))
		return;
	print_error("found %.17g, wanted %.17g\n", found, wanted);
	_fail(file, line);
}

void check_fault(const char *fault, struct tfev_str input, const char *file, int line)
{
	if (!fault)
		return;
	print_error("fault: %s\n", fault);
	show("input", input);
	_fail(file, line);
}

int start_afresh(void **state)
{
	tfev_buf_free(&built);
	failure = (struct tfev_error){0};
	return 0;
}

struct tfev_str take_built(void)
{
	struct tfev_str content = tfev_buf_str(&built);

	assert_false(built.failed);
	built.size = 0;
	return content;
}

static void remove_scratch(void)
{
	if (tfev_remove_entries(scratch_directory, "", &failure) == TFEV_OK)
		rmdir(scratch_directory);
}

const char *scratch_path(const char *name)
{
	static char paths[8][PATH_MAX];
	static size_t calls;
	char *path = paths[calls++ % TFEV_COUNT(paths)];

	if (!scratch_directory[0]) {
		const char *parent = getenv("TMPDIR");

		snprintf(scratch_directory, sizeof scratch_directory, "%s/tfev-unit-XXXXXX",
		         parent ? parent : "/tmp");
		assert_non_null(mkdtemp(scratch_directory));
		assert_int_equal(atexit(remove_scratch), 0);
	}
	snprintf(path, PATH_MAX, "%s/%s", scratch_directory, name);
	return path;
}

/* Without O_TRUNC, after which some file systems go to the disk at every close. */
const char *scratch_file(const char *name, struct tfev_str content)
{
	const char *path = scratch_path(name);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	assert_ok(tfev_write_all(fd, content, path, &failure));
	assert_int_equal(ftruncate(fd, (off_t)content.size), 0);
	close(fd);
	return path;
}

void open_bytes(struct tfev_stream *source, struct tfev_str content, bool as_pipe)
{
	assert_ok(tfev_stream_open(source, scratch_file("input", content), &failure));
	if (as_pipe) {
		source->seekable = false;
		source->size = 0;
	}
}

void add_compressed(struct tfev_buf *out, struct tfev_str content, enum tfev_compression compression)
{
	z_stream stream = {.next_in = (Bytef *)content.data, .avail_in = (uInt)content.size};
	int window_bits = compression == TFEV_GZIP ? MAX_WBITS + 16 : -MAX_WBITS;

	assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
	stream.avail_out = (uInt)deflateBound(&stream, content.size) + 16;
	stream.next_out = (Bytef *)tfev_buf_room(out, stream.avail_out);
	assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
	out->size += stream.total_out;
	deflateEnd(&stream);
}
