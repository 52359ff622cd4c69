#include "ingest/hparams.h"

#include <unistd.h>

#include "base/file.h"
#include "event/encode.h"
#include "format/text.h"
#include "format/yaml.h"
#include "read/scan.h"
#include "summary/hparam_values.h"
#include "write/tag_writer.h"

struct collector {
	struct tfev_writer *writer;
	struct tfev_map hparams;
	struct tfev_buf key;
};

static enum tfev_status add_json(struct collector *collector, struct tfev_str json, const char *name,
                                 struct tfev_error *err)
{
	cJSON *root;
	enum tfev_status status = tfev_json_parse(json, 1, &root, err);

	if (status == TFEV_OK)
		status = cJSON_IsObject(root)
		             ? tfev_hparams_add_json(&collector->hparams,
		                                     tfev_str(collector->writer->options->prefix), root, err)
		             : tfev_fail(err, TFEV_INVALID, "hparams must be a JSON object");
	cJSON_Delete(root);
	return tfev_locate(err, status, "%s", name);
}

static enum tfev_status add_yaml(struct collector *collector, struct tfev_str text, const char *name,
                                 struct tfev_error *err)
{
	struct tfev_buf yaml = {0}, json = {0};

	tfev_text_add_utf8(&yaml, text);

	enum tfev_status status = tfev_buf_status(&yaml, err);

	if (status == TFEV_OK)
		status = tfev_yaml_to_json(tfev_buf_str(&yaml), name, &json, err);
	if (status == TFEV_OK && tfev_str_starts(tfev_buf_str(&json), "{"))
		status = add_json(collector, tfev_buf_str(&json), name, err);
	else if (status == TFEV_OK)
		status = tfev_fail(err, TFEV_INVALID,
		                   "%s: hparams must be a JSON object, or YAML with lines such as \"lr: 0.1\"", name);
	tfev_buf_free(&yaml);
	tfev_buf_free(&json);
	return status;
}

/* YAML may start with a brace too. It is a superset of JSON only in theory, so JSON is tried first. */
static enum tfev_status add_document(struct collector *collector, struct tfev_str text, const char *name,
                                     struct tfev_error *err)
{
	struct tfev_str file = tfev_path_drop_compression(tfev_str(name));
	bool has_yaml_name = tfev_str_ends(file, ".yaml") || tfev_str_ends(file, ".yml");

	if (!tfev_str_starts(tfev_str_trim(text), "{") && !tfev_str_ends(file, ".json"))
		return add_yaml(collector, text, name, err);

	enum tfev_status status = add_json(collector, text, name, err);

	return status == TFEV_INVALID && has_yaml_name ? add_yaml(collector, text, name, err) : status;
}

static enum tfev_status add_file(struct collector *collector, const char *path, struct tfev_error *err)
{
	struct tfev_text text;
	enum tfev_status status = tfev_text_open(&text, path, err);

	if (status == TFEV_OK)
		status = tfev_text_fill_all(&text, err);
	if (status == TFEV_OK)
		status = add_document(collector, tfev_text_rest(&text), text.stream.name, err);
	tfev_text_close(&text);
	return status;
}

static enum tfev_status add_argument(struct collector *collector, const char *argument,
                                     struct tfev_error *err)
{
	const char *equals = strchr(argument, '=');

	if (argument[0] == '{')
		return add_json(collector, tfev_str(argument), "the argument", err);

	/* Sweeps name their directories lr=0.1/, so a path may well have an equals sign. */
	if (!equals || (strchr(argument, '/') && access(argument, F_OK) == 0))
		return add_file(collector, argument, err);
	if (equals == argument)
		return tfev_fail(err, TFEV_USAGE, "\"%s\" has no key", argument);
	collector->key.size = 0;
	tfev_buf_text(&collector->key, collector->writer->options->prefix);
	tfev_buf_add(&collector->key, tfev_str_between(argument, equals));
	TFEV_TRY(tfev_buf_status(&collector->key, err));
	return tfev_hparams_put(&collector->hparams, tfev_buf_str(&collector->key),
	                        tfev_hparam_of_word(tfev_str(equals + 1)), err);
}

struct comparison {
	const struct tfev_run_writer *run_writer;
	const struct tfev_map *hparams;
	struct tfev_map stored;
	struct tfev_env silence;
};

static enum tfev_status take_stored(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct comparison *comparison = context;

	return tfev_point_hparams(point, &comparison->stored, &comparison->silence, err);
}

static enum tfev_status compare_with_run(void *context, const struct tfev_run *run,
                                         const struct tfev_series_list *series, struct tfev_error *err)
{
	const struct comparison *comparison = context;
	bool same = comparison->stored.count == comparison->hparams->count;

	for (size_t i = 0; same && i < comparison->stored.count; i++) {
		const struct tfev_hparam *ours = tfev_map_find(comparison->hparams, comparison->stored.items[i].key);

		same = ours && tfev_hparam_equal(ours, comparison->stored.items[i].value);
	}
	if (same)
		return TFEV_OK;

	/* A mirror must go on getting points after the job has changed its config. */
	if (comparison->run_writer->writer->options->new_only) {
		tfev_note(comparison->run_writer->writer->env,
		          "%s: the hparams have changed, but the run keeps its first set, the only one that "
		          "TensorBoard reads",
		          comparison->run_writer->path);
		return TFEV_OK;
	}
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: the run already has other hparams, and TensorBoard reads only the first set; use "
	                 "another run, or drop them with `tfev edit --in-place --drop-kind hparams`",
	                 comparison->run_writer->path);
}

static enum tfev_status check_same_as_stored(struct comparison comparison, struct tfev_error *err)
{
	const char *path = comparison.run_writer->path;
	static const struct tfev_visitor visitor = {.point = take_stored, .end_run = compare_with_run};
	struct tfev_query everything = {0};
	struct tfev_scan scan = {.query = &everything,
	                         .kinds = TFEV_KIND(TFEV_HPARAMS),
	                         .visitor = &visitor,
	                         .context = &comparison,
	                         .env = &comparison.silence};
	struct tfev_log log;
	enum tfev_status status = tfev_log_open_path(&log, path, TFEV_LOG_TOP_ONLY, scan.env, err);

	if (status == TFEV_OK)
		status = tfev_scan_log(&scan, &log, err);
	tfev_log_free(&log);
	tfev_map_free(&comparison.stored);
	if (status == TFEV_OK && !comparison.run_writer->writer->options->new_only)
		tfev_note(comparison.run_writer->writer->env, "%s already has these hparams", path);
	return status;
}

enum tfev_status tfev_run_writer_add_hparams(struct tfev_run_writer *run_writer,
                                             const struct tfev_map *hparams, double time,
                                             struct tfev_error *err)
{
	struct tfev_tag_writer *tag_writer;
	struct tfev_buf *values;
	int64_t step;

	TFEV_TRY(tfev_tag_writer_open(run_writer, TFEV_STR(TFEV_HPARAMS_TAG), TFEV_HPARAMS, &tag_writer, err));
	if (tag_writer->before.count)
		return check_same_as_stored((struct comparison){.run_writer = run_writer, .hparams = hparams}, err);
	TFEV_TRY(tfev_tag_writer_next_step(tag_writer, &step, err));
	TFEV_TRY(tfev_tag_writer_value(tag_writer, step, time, &values, err));
	return values ? tfev_encode_hparams(values, hparams, time, err) : TFEV_OK;
}

static enum tfev_status write_collected(struct collector *collector, struct tfev_error *err)
{
	struct tfev_run_writer *run_writer;

	if (collector->hparams.count == 0)
		return tfev_fail(err, TFEV_INVALID, "there are no hparams in the input");
	TFEV_TRY(tfev_run_writer_open(collector->writer, TFEV_STR(""), &run_writer, err));
	return tfev_run_writer_add_hparams(run_writer, &collector->hparams, tfev_writer_time(collector->writer),
	                                   err);
}

enum tfev_status tfev_write_hparams(struct tfev_writer *writer, const struct tfev_words *arguments,
                                    struct tfev_error *err)
{
	struct collector collector = {.writer = writer};
	enum tfev_status status = TFEV_OK;

	for (size_t i = 0; i < arguments->count && status == TFEV_OK; i++)
		status = add_argument(&collector, arguments->items[i], err);
	if (status == TFEV_OK)
		status = write_collected(&collector, err);
	tfev_map_free(&collector.hparams);
	tfev_buf_free(&collector.key);
	return status;
}
