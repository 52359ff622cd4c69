/* The formats that tfev knows, and how each is recognised. */
#include "base/file.h"
#include "format/media.h"
#include "format/npy.h"
#include "record/foreign.h"
#include "record/frame.h"
#include "source/source.h"
#include "tensor/checkpoint.h"
#include "tracker/database.h"
#include "tracker/wandb_file.h"

#define START_SIZE TFEV_CHECKPOINT_START /* The most bytes that a test looks at. */

/* The name counts only where the start is binary, as that of a damaged event file is. */
static bool is_event_file(struct tfev_str start, const char *name)
{
	return (start.size >= TFEV_FRAME_HEADER && tfev_frame_is_header(start.data)) ||
	       (tfev_str_has(start, '\0') && tfev_is_event_file_name(tfev_path_base(tfev_str(name))));
}

/* BMP, TIFF, SVG or WebP. A text may well begin with "BM", but holds no NUL. */
static bool is_other_picture(struct tfev_str start, const char *name)
{
	return (tfev_str_starts(start, "BM") && tfev_str_has(start, '\0')) || tfev_str_starts(start, "II*") ||
	       tfev_str_starts(start, "<svg") || strcmp(tfev_media_identify(start).extension, "webp") == 0;
}

/* In tfev's own dumps, which begin with the column "run", a tag may hold a NUL. */
static bool is_text(struct tfev_str start, const char *name)
{
	return !tfev_str_has(start, '\0') || tfev_str_starts(start, "run") || tfev_is_text_apart_from_nuls(start);
}

static bool is_checkpoint(struct tfev_str start, const char *name)
{
	return tfev_is_safetensors(start) || tfev_is_legacy_torch(start) || tfev_may_be_torch_tar(start, name) ||
	       tfev_is_shard_index(start, name);
}

static bool is_wav(struct tfev_str start, const char *name)
{
	return strcmp(tfev_media_identify(start).extension, "wav") == 0;
}

static bool is_pickle(struct tfev_str start, const char *name)
{
	return tfev_str_starts(start, "\x80") && start.size > 1 && start.data[1] >= 2 && start.data[1] <= 5 &&
	       !is_event_file(start, name);
}

#define ARRAYS TFEV_FAMILY_ARRAYS, .read = tfev_read_arrays
#define PICTURE TFEV_FAMILY_PICTURE, .refusal = "this is a picture; `tfev image` stores those"

/* The first that fits is taken. Formats with a signature come before those with a test. record/foreign.h
 * names some of what fits none. */
static const struct tfev_source_format formats[] = {
	{ARRAYS, .signature = TFEV_NPY_MAGIC},
	{ARRAYS, .signature = "PK\x03\x04"},
	{ARRAYS, .signature = "PK\x05\x06"}, /* A zip file without members. */
	{PICTURE, .signature = "\x89PNG"},
	{PICTURE, .signature = "\xFF\xD8\xFF"},
	{PICTURE, .signature = "GIF8"},
	{TFEV_FAMILY_OTHER, .signature = "version https://git-lfs",
     .refusal = "this is a Git LFS pointer and not the data; fetch that with `git lfs pull`"},
	{TFEV_FAMILY_TRACKER, .signature = TFEV_WANDB_SIGNATURE, .read = tfev_read_wandb,
     .tracker = {"wandb", "W&B", tfev_is_wandb_name, .is_run_directory = tfev_is_wandb_run_directory}},
	{TFEV_FAMILY_TRACKER, .signature = TFEV_DATABASE_SIGNATURE, .read = tfev_read_mlflow,
     .tracker = {"mlflow", "MLflow", tfev_is_mlflow_name, tfev_is_mlflow_file, tfev_is_mlflow_run_directory,
                 tfev_holds_mlflow_companions}},
	{ARRAYS, .matches = is_checkpoint, .tests_stored_bytes = true},
	{TFEV_FAMILY_OTHER, .matches = is_pickle, .tests_stored_bytes = true,
     .refusal =
         "this is a Python pickle, but not one from torch.save; save its arrays as npz or safetensors"},
	{TFEV_FAMILY_SOUND, .matches = is_wav, .tests_stored_bytes = true,
     .refusal = "this is a sound; `tfev audio` stores those"},
	{TFEV_FAMILY_EVENT_FILE, .matches = is_event_file,
     .refusal = "this is an event file already; `tfev merge` joins logs"},
	{TFEV_FAMILY_OTHER, .matches = is_other_picture,
     .refusal = "a picture file must be PNG, JPEG or GIF; convert it first, for `tfev image`"},
	{TFEV_FAMILY_TEXT, .matches = is_text, .read = tfev_read_text},
};

const char *const tfev_from_names[] = {"events", "all", "wandb", "mlflow", NULL};

static const struct tfev_source_format given_arrays = {ARRAYS};
static const struct tfev_source_format unknown = {.family = TFEV_FAMILY_OTHER};

const struct tfev_source_format *tfev_tracker_of_file_name(struct tfev_str name)
{
	for (size_t i = 0; i < TFEV_COUNT(formats); i++)
		if (formats[i].tracker.is_file_name && formats[i].tracker.is_file_name(name))
			return &formats[i];
	return NULL;
}

const struct tfev_source_format *tfev_tracker_of_directory(struct tfev_str parent, struct tfev_str name)
{
	for (size_t i = 0; i < TFEV_COUNT(formats); i++)
		if (formats[i].tracker.holds_companions && formats[i].tracker.holds_companions(parent, name))
			return &formats[i];
	return NULL;
}

const struct tfev_source_format *tfev_tracker_of_run_directory(const struct tfev_tracker_file *directory)
{
	for (size_t i = 0; i < TFEV_COUNT(formats); i++)
		if (formats[i].tracker.is_run_directory && formats[i].tracker.is_run_directory(directory))
			return &formats[i];
	return NULL;
}

/* Binary data is known by a record's header. Of text, a test gets only what has arrived. */
static bool needs_more(struct tfev_text *text)
{
	struct tfev_str start = tfev_text_rest(text);

	if (text->ended || start.size >= START_SIZE)
		return false;
	if (tfev_str_has(start, '\0'))
		return start.size < TFEV_FRAME_HEADER;
	return start.size == 0 || tfev_stream_ready(&text->stream, 0);
}

static enum tfev_status has_stored_start(struct tfev_stream *stream, const struct tfev_source_format *format,
                                         bool *fits, struct tfev_error *err)
{
	struct tfev_str start;

	TFEV_TRY(tfev_stream_peek(stream, stream->seekable ? START_SIZE : 1, &start, err));
	*fits = format->matches(start, stream->name);
	return TFEV_OK;
}

/* `inflated` is the start of a compressed file after inflating, and empty for any other input. */
static enum tfev_status has_format(struct tfev_source *source, const struct tfev_source_format *format,
                                   struct tfev_str inflated, bool *fits, struct tfev_error *err)
{
	/* A tracker's file may be empty, or damaged at its start. */
	*fits =
		format->tracker.is_file_name && format->tracker.is_file_name(tfev_path_base(tfev_str(source->name)));
	if (*fits)
		return TFEV_OK;
	if (inflated.size && (format->signature || format->tests_stored_bytes)) {
		*fits = format->signature ? tfev_str_starts(inflated, format->signature)
		                          : format->matches(inflated, source->name);
		return TFEV_OK;
	}
	if (format->signature)
		return tfev_stream_starts_with(&source->text.stream, format->signature, fits, err);
	if (format->tests_stored_bytes)
		return has_stored_start(&source->text.stream, format, fits, err);
	while (needs_more(&source->text))
		TFEV_TRY(tfev_text_fill(&source->text, err));

	struct tfev_str start = tfev_text_rest(&source->text);

	*fits = format->matches(tfev_str_head(start, TFEV_MIN(start.size, START_SIZE)), source->name);
	return TFEV_OK;
}

enum tfev_status tfev_source_adopt(struct tfev_source *source, struct tfev_stream *stream,
                                   const struct tfev_source_options *options, struct tfev_env *env,
                                   struct tfev_error *err)
{
	enum tfev_input_format given = options->table.format;
	bool fits = given == TFEV_INPUT_NPZ;
	char room[START_SIZE];
	struct tfev_str inflated = {room, 0};

	*source = (struct tfev_source){
		.name = stream->name, .format = fits ? &given_arrays : &unknown, .options = options, .env = env};
	TFEV_TRY(tfev_text_adopt(&source->text, stream, err));
	if (source->text.stream.inflater && source->text.stream.seekable)
		TFEV_TRY(tfev_stream_sample_start(&source->text.stream, room, sizeof room, &inflated.size, err));
	for (size_t i = 0; !fits && i < TFEV_COUNT(formats); i++) {
		if (given == TFEV_INPUT_ANY || formats[i].family != TFEV_FAMILY_ARRAYS)
			TFEV_TRY(has_format(source, &formats[i], inflated, &fits, err));
		if (fits)
			source->format = &formats[i];
	}
	source->is_live = source->format->family == TFEV_FAMILY_TEXT && !source->text.stream.seekable;
	return TFEV_OK;
}

enum tfev_status tfev_source_open(struct tfev_source *source, const char *path,
                                  const struct tfev_source_options *options, struct tfev_env *env,
                                  struct tfev_error *err)
{
	struct tfev_stream stream;
	enum tfev_status status = tfev_stream_open(&stream, path, err);

	*source = (struct tfev_source){.text.stream = stream};
	return status == TFEV_OK ? tfev_source_adopt(source, &stream, options, env, err) : status;
}

enum tfev_status tfev_warn_of_unmatched_keys(const struct tfev_table_options *options,
                                             void (*show_names)(const void *input,
                                                                struct tfev_tag_hints *hints),
                                             const void *input, struct tfev_env *env, struct tfev_error *err)
{
	/* The name may yet come. */
	if (options->may_grow)
		return TFEV_OK;

	struct tfev_tag_hints *hints = tfev_tag_hints_new(&options->keys, &options->excludes);

	if (!hints)
		return tfev_no_memory(err);
	show_names(input, hints);
	tfev_tag_hints_report(hints, env);
	free(hints);
	return TFEV_OK;
}

enum tfev_status tfev_source_refuse(const struct tfev_source *source, struct tfev_error *err)
{
	struct tfev_str start = tfev_text_rest(&source->text);
	enum tfev_compression compression = tfev_stream_compression(&source->text.stream);

	if (source->format->refusal)
		return tfev_fail(err, TFEV_INVALID, "%s: %s", source->name, source->format->refusal);
	if (source->format->family == TFEV_FAMILY_TRACKER)
		return tfev_fail(err, TFEV_INVALID, "%s: this is a file of %s; give it as a LOG, or to `tfev import`",
		                 source->name, source->format->tracker.title);
	if (compression != TFEV_UNCOMPRESSED && !source->text.stream.seekable) {
		tfev_error_set(err, "%s: this is compressed binary data, which tfev reads only from a file",
		               source->name);
		tfev_error_hint(err, "unpack it with `%s -d`", compression == TFEV_ZSTD ? "zstd" : "gzip");
	} else {
		TFEV_TRY(tfev_refuse_foreign(start, source->name, err));
		tfev_error_set(err,
		               "%s: byte %zu: binary data, in no format that tfev reads (CSV, JSON, npy, npz, "
		               "safetensors, torch.save, W&B, MLflow)",
		               source->name, start.size ? strnlen(start.data, start.size) : 0);
	}
	return TFEV_INVALID;
}

static enum tfev_status read_lone_tracker_file(struct tfev_source *source,
                                               const struct tfev_consumer *consumer, struct tfev_error *err)
{
	struct tfev_stream *stream = &source->text.stream;

	if (!stream->seekable)
		TFEV_TRY(tfev_stream_spool(stream, source->env, err));

	bool has_path = stream->path && tfev_is_regular_file(stream->path);
	struct tfev_tracker_file file = {source->format, source->name, has_path ? NULL : stream,
	                                 .size = stream->size};
	struct tfev_source with_file = *source;

	with_file.files = &file;
	with_file.file_count = 1;
	return source->format->read(&with_file, consumer, err);
}

enum tfev_status tfev_source_read(struct tfev_source *source, const struct tfev_consumer *consumer,
                                  struct tfev_error *err)
{
	if (source->format->family == TFEV_FAMILY_TRACKER && source->file_count == 0)
		return read_lone_tracker_file(source, consumer, err);
	return source->format->read ? source->format->read(source, consumer, err)
	                            : tfev_source_refuse(source, err);
}

void tfev_source_close(struct tfev_source *source)
{
	tfev_text_close(&source->text);
}
