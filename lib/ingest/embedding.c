#include "ingest/embedding.h"

#include <float.h>
#include <inttypes.h>

#include "base/file.h"
#include "ingest/point_labels.h"
#include "source/snapshot.h"
#include "table/steps.h"
#include "write/projector_config.h"

#define WRITE_SIZE (256 * TFEV_KIB)

struct embedder {
	const struct tfev_embedding_options *options;
	const struct tfev_write_options *write;
	struct tfev_env *env;
	struct tfev_projector_config config;
	struct tfev_point_labels labels;
	struct tfev_buf tag, text;
	uint64_t snapshots_done;
	uint64_t skipped; /* Embeddings that the run had, so left out under --new-only. */
};

/* A file that is being filled. In a dry run, the text is made and checked, but goes nowhere. */
struct output {
	int fd;
	const char *path;
};

static enum tfev_status flush(struct embedder *embedder, const struct output *output, struct tfev_error *err)
{
	if (output->path)
		return tfev_write_buf(output->fd, &embedder->text, output->path, err);
	embedder->text.size = 0;
	return tfev_buf_status(&embedder->text, err);
}

/* TensorBoard reads the numbers as float32. */
static enum tfev_status print_rows(struct embedder *embedder, struct tfev_elements *elements,
                                   const struct output *output, struct tfev_error *err)
{
	const struct tfev_subarray *subarray = elements->subarray;
	uint64_t width = subarray->view->shape.sizes[1];
	double block[TFEV_ELEMENT_BLOCK];

	for (uint64_t position = 0; elements->left;) {
		size_t count = (size_t)TFEV_MIN(elements->left, TFEV_ELEMENT_BLOCK);

		TFEV_TRY(tfev_elements_read(elements, block, count, err));
		for (size_t i = 0; i < count; i++) {
			if (!(fabs(block[i]) <= FLT_MAX))
				return tfev_member_fail(
					subarray->member, err,
					"%s at index (%" PRIu64 ", %" PRIu64 "), which the Projector cannot place",
					tfev_show(tfev_double(block[i])).text, position / width, position % width);
			tfev_buf_number(&embedder->text, tfev_float((float)block[i]));
			tfev_buf_byte(&embedder->text, ++position % width ? '\t' : '\n');
		}
		if (embedder->text.size >= WRITE_SIZE || elements->left == 0)
			TFEV_TRY(flush(embedder, output, err));
	}
	return TFEV_OK;
}

static enum tfev_status print_matrix(struct embedder *embedder, const struct tfev_subarray *subarray,
                                     const struct output *output, struct tfev_error *err)
{
	struct tfev_elements elements;
	enum tfev_status status = tfev_elements_open(&elements, subarray, subarray->view, err);

	if (status == TFEV_OK)
		status = print_rows(embedder, &elements, output, err);
	tfev_elements_close(&elements);
	return status;
}

static enum tfev_status write_files(struct embedder *embedder, const struct tfev_subarray *subarray,
                                    struct tfev_str labels, struct tfev_error *err)
{
	bool syncs = !embedder->write->no_sync;
	struct output out = {0};

	if (embedder->write->dry_run)
		return print_matrix(embedder, subarray, &out, err);

	TFEV_TRY(
		tfev_projector_config_create(&embedder->config, TFEV_PROJECTOR_TENSORS, &out.fd, &out.path, err));
	TFEV_TRY(tfev_finish_file(out.fd, print_matrix(embedder, subarray, &out, err), syncs, out.path, err));
	if (embedder->options->metadata) {
		TFEV_TRY(tfev_projector_config_create(&embedder->config, TFEV_PROJECTOR_METADATA, &out.fd, &out.path,
		                                      err));
		TFEV_TRY(
			tfev_finish_file(out.fd, tfev_write_all(out.fd, labels, out.path, err), syncs, out.path, err));
	}
	return syncs ? tfev_sync_parent(out.path, err) : TFEV_OK;
}

static enum tfev_status find_labels(const struct embedder *embedder, const struct tfev_subarray *subarray,
                                    struct tfev_str *text, struct tfev_error *err)
{
	const struct tfev_point_labels *labels = &embedder->labels;
	uint64_t rows = subarray->view->shape.sizes[0];

	if (!embedder->options->metadata || tfev_point_labels_for(labels, rows, text))
		return TFEV_OK;

	enum tfev_status status =
		tfev_member_fail(subarray->member, err, "there are %" PRIu64 " rows, but %s has labels for %" PRIu64,
	                     rows, embedder->options->metadata, labels->count);

	if (labels->has_header ? labels->count + 1 == rows : labels->count == rows + 1)
		tfev_error_hint(err, "several columns of labels need a header, and one column must have none");
	return status;
}

/* As for the points of a tag: the file's own step, or else --step counting up, or one more than the last. */
static enum tfev_status choose_step(const struct embedder *embedder, const struct tfev_snapshot *snapshot,
                                    int64_t *step, struct tfev_error *err)
{
	const struct tfev_write_options *write = embedder->write;
	struct tfev_optional_integer last =
		tfev_projector_config_last_step(&embedder->config, tfev_buf_str(&embedder->tag), true);

	if (snapshot->step.given)
		return tfev_step_advance(snapshot->step.value, 0, step, err);
	if (write->step.given || write->new_only)
		return tfev_step_advance(write->step.value, embedder->snapshots_done, step, err);
	return tfev_step_advance(last.value, last.given, step, err);
}

static enum tfev_status write_subarray(struct embedder *embedder, const struct tfev_snapshot *snapshot,
                                       const struct tfev_subarray *subarray, struct tfev_error *err)
{
	const struct tfev_embedding_options *options = embedder->options;
	struct tfev_str labels = {0};
	int64_t step;

	embedder->tag.size = 0;
	tfev_buf_add(&embedder->tag, tfev_str(embedder->write->prefix));
	tfev_buf_add(&embedder->tag, subarray->name);
	TFEV_TRY(tfev_buf_status(&embedder->tag, err));
	TFEV_TRY(choose_step(embedder, snapshot, &step, err));

	struct tfev_str tag = tfev_buf_str(&embedder->tag);
	struct tfev_optional_integer stored = tfev_projector_config_last_step(&embedder->config, tag, false);

	if (embedder->write->new_only && stored.given && step <= stored.value) {
		embedder->skipped++;
		return TFEV_OK;
	}
	TFEV_TRY(find_labels(embedder, subarray, &labels, err));
	TFEV_TRY(tfev_member_locate(
		subarray->member,
		tfev_projector_config_add(&embedder->config, tag, step, options->metadata != NULL, err), err));
	TFEV_TRY(write_files(embedder, subarray, labels, err));
	return options->adding ? options->adding(options->context, tag, step, err) : TFEV_OK;
}

static bool is_matrix(const struct tfev_subarray *subarray)
{
	return subarray->view->shape.rank == 2 && tfev_view_count(subarray->view) > 0;
}

static enum tfev_status write_snapshot(void *context, const struct tfev_snapshot *snapshot,
                                       struct tfev_error *err)
{
	struct embedder *embedder = context;
	const char *file = snapshot->archive.name;
	bool has_keys = embedder->options->arrays.table.keys.count > 0;
	size_t matrices = 0;

	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		matrices += is_matrix(&snapshot->subarrays.items[i]);
	if (matrices == 0)
		return tfev_fail_with_advice(err, "--slice can pick a part of one",
		                             "%s: no array has two dimensions, with a row for each point", file);
	if (matrices > 1 && !has_keys)
		return tfev_fail_with_advice(err, "choose with --key", "%s: %zu arrays could be the embedding", file,
		                             matrices);

	for (size_t i = 0; i < snapshot->subarrays.count; i++) {
		const struct tfev_subarray *subarray = &snapshot->subarrays.items[i];

		if (is_matrix(subarray))
			TFEV_TRY(write_subarray(embedder, snapshot, subarray, err));
		else if (has_keys)
			tfev_note(embedder->env, "%s: skipped \"%.*s\": the shape %s is not that of a matrix", file,
			          TFEV_FMT(subarray->name), tfev_show_shape(&subarray->view->shape).text);
	}
	embedder->snapshots_done++;
	return TFEV_OK;
}

static enum tfev_status embed(struct embedder *embedder, const struct tfev_words *paths,
                              struct tfev_error *err)
{
	const struct tfev_embedding_options *options = embedder->options;

	/* As for a picture, a table is one matrix. */
	struct tfev_snapshot_reader reader = {.as_pictures = true, .step_is_given = embedder->write->step.given};

	TFEV_TRY(tfev_selector_start(&reader.selector, &options->arrays, embedder->env, err));
	if (options->metadata)
		TFEV_TRY(tfev_point_labels_read(&embedder->labels, options->metadata, embedder->env, err));
	TFEV_TRY(tfev_projector_config_open(&embedder->config, embedder->write, err));
	TFEV_TRY(tfev_snapshots_each(&reader, paths, write_snapshot, embedder, err));
	if (embedder->skipped)
		tfev_note(embedder->env,
		          "--new-only left out %" PRIu64 " embedding%s at steps that the run has reached",
		          embedder->skipped, tfev_plural(embedder->skipped));
	return tfev_projector_config_commit(&embedder->config, err);
}

enum tfev_status tfev_write_embeddings(const struct tfev_write_options *write, const struct tfev_words *paths,
                                       const struct tfev_embedding_options *options, struct tfev_env *env,
                                       struct tfev_error *err)
{
	struct embedder embedder = {.options = options, .write = write, .env = env};
	enum tfev_status status = embed(&embedder, paths, err);

	tfev_projector_config_close(&embedder.config);
	tfev_buf_free(&embedder.labels.text);
	tfev_buf_free(&embedder.tag);
	tfev_buf_free(&embedder.text);
	return status;
}
