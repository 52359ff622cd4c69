#include "rewrite/rename.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "format/text.h"
#include "rewrite/references.h"

static enum tfev_status parse_rule(struct tfev_rename *rule, struct tfev_error *err)
{
	struct tfev_str old;

	if (!tfev_str_split_last(tfev_str(rule->text), '=', &old, &rule->replacement) || old.size == 0 ||
	    (!rule->is_regex && rule->replacement.size == 0))
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not %s", rule->text,
		                 rule->is_regex ? "REGEX=REPLACEMENT" : "OLD=NEW");
	rule->nearest.typed = old;
	if (!rule->is_regex)
		return TFEV_OK;

	TFEV_TRY(tfev_regex_compile(&rule->regex, old, err));
	return tfev_regex_check_replacement(&rule->regex, rule->replacement, err);
}

enum tfev_status tfev_renames_parse(struct tfev_renames *renames, const struct tfev_words *exact,
                                    const struct tfev_words *regexes, struct tfev_error *err)
{
	renames->items = tfev_calloc(exact->count + regexes->count, sizeof *renames->items);
	if (!renames->items)
		return tfev_no_memory(err);
	for (size_t i = 0; i < exact->count + regexes->count; i++) {
		struct tfev_rename *rule = &renames->items[renames->count++];

		rule->is_regex = i >= exact->count;
		rule->text = rule->is_regex ? regexes->items[i - exact->count] : exact->items[i];
		TFEV_TRY(parse_rule(rule, err));
	}
	return TFEV_OK;
}

/* Going by the tag leaves no doubt which "=" ends it. */
static bool take_tag(struct tfev_str *rule, struct tfev_str tag)
{
	if (rule->size <= tag.size || rule->data[tag.size] != '=' ||
	    !tfev_str_equal(tfev_str_head(*rule, tag.size), tag))
		return false;
	*rule = tfev_str_skip(*rule, tag.size + 1);
	return true;
}

static bool apply_exact(struct tfev_rename *rule, struct tfev_str tag, enum tfev_kind kind,
                        struct tfev_buf *out)
{
	struct tfev_str rest = tfev_str(rule->text);

	tfev_nearest_offer(&rule->nearest, tag);
	if (!take_tag(&rest, tag) &&
	    !(tfev_str_take(&rest, tfev_kind_names[kind]) && tfev_str_take(&rest, ":") && take_tag(&rest, tag)))
		return false;
	tfev_buf_add(out, rest);
	return true;
}

static enum tfev_status check_new_tag(const struct tfev_rename *rule, struct tfev_str old,
                                      struct tfev_str tag, struct tfev_error *err)
{
	if (tag.size && tag.size <= TFEV_MAX_TAG && tfev_utf8_valid(tag))
		return TFEV_OK;
	return tfev_fail(err, TFEV_USAGE, "\"%s\" would give \"%.*s\" a tag that is empty, too long or not UTF-8",
	                 rule->text, TFEV_FMT(old));
}

enum tfev_status tfev_renames_apply(struct tfev_renames *renames, struct tfev_str tag, enum tfev_kind kind,
                                    struct tfev_buf *out, struct tfev_error *err)
{
	struct tfev_str groups[TFEV_REGEX_GROUPS];
	size_t start = out->size;

	/* The HParams and Custom Scalars plugins know their tags by name, so only an exact rule touches those. */
	bool is_reserved = kind == TFEV_HPARAMS || tfev_str_is(tag, TFEV_LAYOUT_TAG);

	renames->tag.size = 0;
	tfev_buf_add(&renames->tag, tag);
	tag.data = tfev_buf_cstr(&renames->tag);
	TFEV_TRY(tfev_buf_status(&renames->tag, err));

	for (size_t i = 0; i < renames->count; i++) {
		struct tfev_rename *rule = &renames->items[i];

		if (rule->is_regex) {
			TFEV_TRY(tfev_regex_search(&rule->regex, tag, groups, err));
			if (!groups[0].data || is_reserved)
				continue;
			tfev_buf_add(out, tfev_str_between(tag.data, groups[0].data));
			tfev_regex_expand(out, rule->replacement, groups);
			tfev_buf_add(out, tfev_str_between(groups[0].data + groups[0].size, tag.data + tag.size));
		} else if (!apply_exact(rule, tag, kind, out)) {
			continue;
		}
		rule->was_used = true;
		TFEV_TRY(tfev_buf_status(out, err));
		return check_new_tag(rule, tag, tfev_str_skip(tfev_buf_str(out), start), err);
	}
	tfev_buf_add(out, tag);
	return tfev_buf_status(out, err);
}

void tfev_add_run_prefix(struct tfev_buf *tag, struct tfev_str run)
{
	for (struct tfev_str part; run.size && tfev_str_split(&run, '/', &part);) {
		if (part.size && !tfev_str_is(part, ".") && !tfev_str_is(part, "..")) {
			tfev_text_add_utf8(tag, part);
			tfev_buf_byte(tag, '/');
		}
	}
}

void tfev_renames_remark(const struct tfev_renames *renames, struct tfev_env *env)
{
	for (size_t i = 0; i < renames->count; i++)
		if (!renames->items[i].was_used)
			tfev_remark(env, TFEV_WARNING, "\"%s\" renames no tag%s", renames->items[i].text,
			            renames->items[i].nearest.hint);
}

void tfev_renames_free(struct tfev_renames *renames)
{
	for (size_t i = 0; i < renames->count; i++)
		tfev_regex_free(&renames->items[i].regex);
	free(renames->items);
	tfev_buf_free(&renames->tag);
}
