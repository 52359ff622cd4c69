#include "read/side_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stream.h"
#include "record/frame.h"

#define SAMPLE_SIZE (16 * TFEV_KIB)

/* Endings of copies and of compressed files, such as "bak" and "zst", are absent: those files hold events. */
static const char *const extensions[] = {
	/* Checksums and signatures. */
	"crc", "crc32", "crc32c", "md5", "md5sum", "sha", "sha1", "sha1sum", "sha256", "sha256sum", "sha512",
	"sha512sum", "b2", "b3", "blake3", "xxh", "sum", "checksum", "hash", "etag", "sfv", "par2", "sig", "asc",
	/* What tools for versioning, transfer and editing leave. */
	"dvc", "metadata", "meta", "lock", "done", "synced", "uploaded", "sagemaker-uploaded", "aria2", "torrent",
	"identifier", "rclonelink", "xattr", "attrs", "idx", "index", "swp", "pid", "sock",
	/* Documents and programs. */
	"txt", "md", "log", "err", "csv", "tsv", "json", "jsonl", "yaml", "yml", "toml", "xml", "html", "pdf",
	"png", "jpg", "svg", "py", "pyc", "ipynb", "sh", "so",
	/* Checkpoints and arrays. */
	"ckpt", "pt", "pth", "safetensors", "bin", "h5", "keras", "onnx", "pkl", "npy", "npz", "parquet", NULL};

bool tfev_is_side_file_name(struct tfev_str name)
{
	struct tfev_str stem, extension;

	if (tfev_str_starts(name, "._"))
		return true;
	return tfev_str_split_last(name, '.', &stem, &extension) && tfev_str_index(extension, extensions) >= 0;
}

/* A file that cannot be read may hold events too. */
static bool may_hold_events(const char *path)
{
	char sample[SAMPLE_SIZE];
	struct tfev_str start = {sample, 0};
	struct tfev_error ignored;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return true;

	enum tfev_status status = tfev_read_at(fd, sample, sizeof sample, 0, &start.size, path, &ignored);

	close(fd);
	return status != TFEV_OK || tfev_is_gzip(start) || tfev_frame_find(start) != SIZE_MAX;
}

bool tfev_is_side_file(const char *path)
{
	struct tfev_str name = tfev_path_base(tfev_str(path));

	return tfev_is_event_file_name(name) && tfev_is_side_file_name(name) && !may_hold_events(path);
}
