#include "read/side_file.h"

#include "base/file.h"
#include "base/stream.h"
#include "base/utf8.h"
#include "record/foreign.h"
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

struct sample {
	char room[SAMPLE_SIZE];
	struct tfev_str bytes; /* Inflated, if the file is compressed. */
	bool is_compressed;
};

/* Returns false if the file cannot be read. It then counts as an event file, so that the scan reports it. */
static bool read_sample(const struct tfev_file *file, struct sample *sample)
{
	struct tfev_stream stream;
	struct tfev_error ignored;

	sample->bytes.data = sample->room;

	bool was_read =
		tfev_file_open(file, &stream, &ignored) == TFEV_OK &&
		tfev_stream_inflate_if_compressed(&stream, &ignored) == TFEV_OK &&
		tfev_stream_sample(&stream, sample->room, SAMPLE_SIZE, &sample->bytes.size, &ignored) == TFEV_OK;

	sample->is_compressed = stream.inflater;
	tfev_stream_close(&stream);
	return was_read;
}

bool tfev_is_side_file(const struct tfev_file *file)
{
	struct tfev_str name = tfev_path_base(tfev_str(file->path));
	struct sample sample;

	return tfev_is_event_file_name(name) && tfev_is_side_file_name(name) && read_sample(file, &sample) &&
	       !sample.is_compressed && tfev_frame_find(sample.bytes) == SIZE_MAX;
}

bool tfev_is_side_file_of(const struct tfev_file *file, const char *event_file)
{
	struct tfev_str ending = tfev_str(file->path);
	struct sample sample;

	/* A number, "v2" and "tfev" are what writers add to the name of an event file. */
	if (!tfev_str_take(&ending, event_file) || !tfev_str_take(&ending, ".") || ending.size < 3 ||
	    !tfev_is_letter(ending.data[0]) || tfev_str_is(ending, "tfev"))
		return false;

	/* A record's header has NULs from its fifth byte on at the latest. */
	return read_sample(file, &sample) && !sample.is_compressed && sample.bytes.size > sizeof(uint32_t) &&
	       !tfev_str_has(sample.bytes, '\0') && tfev_utf8_valid(sample.bytes) &&
	       !tfev_foreign_format_of(sample.bytes);
}

/* Takes off an ending such as ".Ab12Cd": a dot and so many of these characters. */
static bool take_random_ending(struct tfev_str *name, size_t size, const char *characters)
{
	struct tfev_str stem, ending;

	if (!tfev_str_split_last(*name, '.', &stem, &ending) || ending.size != size)
		return false;
	for (size_t i = 0; i < size; i++)
		if (!tfev_str_has(tfev_str(characters), ending.data[i]))
			return false;
	*name = stem;
	return true;
}

struct tfev_str tfev_name_after_transfer(struct tfev_str name)
{
	static const char letters_and_digits[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	static const char *const endings[] = {".partial",    ".part",   ".filepart",
	                                      ".crdownload", "_.gstmp", "._COPYING_"};
	struct tfev_str target = name;

	/* rsync writes ".NAME.Ab12Cd". */
	if (tfev_str_take(&target, ".") && take_random_ending(&target, 6, letters_and_digits) &&
	    tfev_is_event_file_name(target))
		return target;

	for (size_t i = 0; i < TFEV_COUNT(endings); i++) {
		if (!tfev_str_ends(name, endings[i]))
			continue;
		target = tfev_str_head(name, name.size - strlen(endings[i]));

		/* rclone writes "NAME.0123abcd.partial". */
		(void)take_random_ending(&target, 8, "0123456789abcdef");
		return target;
	}
	return TFEV_STR("");
}

bool tfev_begins_like(const struct tfev_file *file, const struct tfev_file *original)
{
	struct sample copy, source;

	return read_sample(file, &copy) && read_sample(original, &source) && source.bytes.size > 0 &&
	       memcmp(copy.room, source.room, TFEV_MIN(copy.bytes.size, source.bytes.size)) == 0;
}

bool tfev_is_transfer_directory(struct tfev_str name)
{
	return tfev_str_is(name, ".~tmp~") || tfev_str_is(name, ".rsync-partial");
}
