#include "ingest/against.h"

enum tfev_status tfev_against_open(struct tfev_against *against, const struct tfev_stat_rules *rules,
                                   struct tfev_snapshot_reader *reader, const struct tfev_words *paths,
                                   struct tfev_error *err)
{
	const char *path = rules->options->against;
	bool compares = tfev_stat_rules_possible(rules) & TFEV_DELTA_STATISTICS;

	*against = (struct tfev_against){.reader = reader, .is_given = path != NULL};
	if (compares && !path)
		return tfev_fail(
			err, TFEV_USAGE,
			"delta_norm, delta_max, update_ratio and cosine need --against FILE or --against previous");
	if (path && !compares)
		tfev_remark(rules->env, TFEV_WARNING,
		            "--against has no effect, since none of delta_norm, delta_max, update_ratio and cosine "
		            "is asked for");
	if (!compares)
		return TFEV_OK;

	reader->keeps_previous = strcmp(path, "previous") == 0;
	if (reader->keeps_previous && paths->count == 1)
		tfev_note(rules->env,
		          "--against previous compares each file with the one before it, and there is only one");
	return reader->keeps_previous ? TFEV_OK
	                              : tfev_snapshot_open(&against->file, reader, path, paths->items[0], err);
}

enum tfev_status tfev_against_begin(struct tfev_against *against, const struct tfev_snapshot *snapshot,
                                    struct tfev_error *err)
{
	tfev_pairing_free(&against->pairing);
	against->other = against->file.subarrays.count ? &against->file : snapshot->previous;
	if (against->is_given && snapshot->is_group)
		return tfev_fail(err, TFEV_USAGE,
		                 "%s: --against compares whole files, but --step-col cuts this one into steps",
		                 snapshot->archive.name);
	if (!against->other)
		return TFEV_OK;
	return tfev_pairing_start(&against->pairing, &snapshot->subarrays, &against->other->subarrays,
	                          against->reader->selector.env, err);
}

static void note_no_partner(const struct tfev_against *against, const struct tfev_subarray *subarray,
                            const struct tfev_subarray *namesake)
{
	struct tfev_env *env = against->reader->selector.env;
	const char *file = subarray->member->archive->name;
	struct tfev_str name = subarray->name;

	if (namesake)
		tfev_note(env, "%s: \"%.*s\" is not compared: its shape is %s, but %s in %s", file,
		          TFEV_FMT(subarray->name), tfev_show_shape(&subarray->view->shape).text,
		          tfev_show_shape(&namesake->view->shape).text, against->other->archive.name);
	else if (tfev_pairing_unwrap(&against->pairing.own, &name))
		tfev_note(env, "%s: \"%.*s\" is not compared: %s has no such array", file, TFEV_FMT(subarray->name),
		          against->other->archive.name);
}

enum tfev_status tfev_against_request(const struct tfev_against *against,
                                      const struct tfev_subarray *subarray, unsigned statistics,
                                      struct tfev_measure_request *request, struct tfev_error *err)
{
	const struct tfev_subarray *other;

	*request = (struct tfev_measure_request){subarray, NULL, statistics & ~TFEV_DELTA_STATISTICS};
	if (!against->other || !(statistics & TFEV_DELTA_STATISTICS))
		return TFEV_OK;

	TFEV_TRY(tfev_pairing_find(&against->pairing.own, subarray, &against->pairing.other, &other, err));
	if (other && tfev_shape_equal(&other->view->shape, &subarray->view->shape))
		*request = (struct tfev_measure_request){subarray, other, statistics};
	else
		note_no_partner(against, subarray, other);
	return TFEV_OK;
}

void tfev_against_close(struct tfev_against *against)
{
	tfev_pairing_free(&against->pairing);
	tfev_snapshot_close(&against->file);
}
