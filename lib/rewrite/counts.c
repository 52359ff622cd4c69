#include "rewrite/counts.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/number.h"

static void add_count(struct tfev_buf *out, const char **lead, uint64_t count, const char *noun,
                      const char *reason)
{
	if (count == 0)
		return;
	tfev_buf_printf(out, "%s%" PRIu64 " %s%s%s", *lead, count, noun, tfev_plural(count), reason);
	*lead = ", ";
}

void tfev_rewrite_counts_remark(const struct tfev_rewrite_counts *counts, bool dry_run, struct tfev_env *env)
{
	const char *lead = " and ";
	struct tfev_buf text = {0};

	tfev_buf_printf(&text, "%s %" PRIu64 " point%s", dry_run ? "would keep" : "kept", counts->kept,
	                tfev_plural(counts->kept));
	add_count(&text, &lead, counts->other_kept, "other event", "");
	add_count(&text, &lead, counts->files_copied, "side file", "");
	tfev_buf_printf(&text, " in %" PRIu64 " run%s (%s); %s ", counts->runs, tfev_plural(counts->runs),
	                tfev_show_bytes(counts->bytes_written).text, dry_run ? "would drop" : "dropped");
	lead = "";
	add_count(&text, &lead, counts->unselected, "point", " not selected");
	add_count(&text, &lead, counts->displaced, "point", " displaced by later writes");
	add_count(&text, &lead, counts->thinned, "point", " thinned out");
	add_count(&text, &lead, counts->other_dropped, "graph or other event", "");
	add_count(&text, &lead, counts->starts_dropped, "START marker", "");
	add_count(&text, &lead, counts->bytes_lost, "unreadable byte", "");
	add_count(&text, &lead, counts->files_left, "other file", "");
	tfev_buf_text(&text, *lead ? "" : "nothing");
	lead = dry_run ? "; would mend " : "; mended ";
	add_count(&text, &lead, counts->tags_mended, "tag", " (not UTF-8, so read as Latin-1)");
	add_count(&text, &lead, counts->times_mended, "wall time",
	          " (not finite, so taken from the event before)");
	tfev_note(env, "%s", tfev_buf_cstr(&text));
	tfev_buf_free(&text);

	if (counts->hidden)
		tfev_note(env,
		          "steps repeat or go back, so TensorBoard will hide %" PRIu64
		          " point%s; --overlap resume, purge or last drops such points, and merge's --concat or "
		          "--flatten keeps them apart",
		          counts->hidden, tfev_plural(counts->hidden));
}
