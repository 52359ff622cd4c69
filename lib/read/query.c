#include "read/query.h"

#include "base/match.h"
#include "base/parse.h"

const char *const tfev_overlap_names[] = {"all", "resume", "purge", "last", "error", NULL};

bool tfev_query_has_tag(const struct tfev_query *query, struct tfev_str tag, enum tfev_kind kind)
{
	if (!(TFEV_KIND(kind) & TFEV_SUMMARY_KINDS))
		return query->tags.count == 0;
	return (query->tags.count == 0 || tfev_glob_match_any(&query->tags, tag)) &&
	       !tfev_glob_match_any(&query->excludes, tag);
}

enum tfev_status tfev_steps_parse(const char *text, struct tfev_step_range *range, struct tfev_error *err)
{
	struct tfev_str first = tfev_str(text);
	struct tfev_str last = first;

	tfev_str_split_last(tfev_str(text), ':', &first, &last);
	*range = (struct tfev_step_range){.given = true, .first = INT64_MIN, .last = INT64_MAX};
	if (!*text || (first.size && !tfev_parse_integer(first, &range->first)) ||
	    (last.size && !tfev_parse_integer(last, &range->last)))
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not a range of steps such as 100:200, 100: or :200",
		                 text);
	if (range->first > range->last)
		return tfev_fail(err, TFEV_USAGE, "the range \"%s\" ends before it starts", text);
	return TFEV_OK;
}

enum tfev_status tfev_shard_parse(const char *text, struct tfev_shard *shard, struct tfev_error *err)
{
	struct tfev_str before, after;
	int64_t number, count;

	if (!tfev_str_split_last(tfev_str(text), '/', &before, &after) || !tfev_parse_integer(before, &number) ||
	    !tfev_parse_integer(after, &count) || number < 1 || number > count || count > INT32_MAX)
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not I/N with I from 1 to N", text);
	*shard = (struct tfev_shard){(size_t)number - 1, (size_t)count};
	return TFEV_OK;
}
