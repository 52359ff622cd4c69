#include "base/regex.h"

#include <errno.h>

#define MOST_PARENTHESES 64

/* What \d and its like stand for between brackets, or NULL. */
static const char *class_for(char letter)
{
	return letter == 'd' ? "0-9" : letter == 'w' ? "[:alnum:]_" : letter == 's' ? "[:space:]" : NULL;
}

/* Translates a set, from just after its "[". POSIX has no quoting there, but "[.-.]" is a plain "-". */
static void translate_set(struct tfev_buf *out, struct tfev_str *rest)
{
	tfev_buf_text(out, tfev_str_take(rest, "^") ? "[^" : "[");
	tfev_buf_text(out, tfev_str_take(rest, "]") ? "]" : "");
	while (rest->size && rest->data[0] != ']') {
		bool quoted = rest->size > 1 && tfev_str_take(rest, "\\");
		const char *end =
			!quoted && tfev_str_starts(*rest, "[:") ? memchr(rest->data, ']', rest->size) : NULL;
		struct tfev_str part = end ? tfev_str_between(rest->data, end + 1) : tfev_str_head(*rest, 1);

		if (quoted && class_for(part.data[0]))
			tfev_buf_text(out, class_for(part.data[0]));
		else if (quoted && tfev_str_has(TFEV_STR("-^[]"), part.data[0]))
			tfev_buf_printf(out, "[.%c.]", part.data[0]);
		else
			tfev_buf_add(out, part);
		*rest = tfev_str_skip(*rest, part.size);
	}
}

static void translate(struct tfev_regex *regex, struct tfev_buf *out, struct tfev_str rest)
{
	size_t parentheses = 0;

	while (rest.size) {
		bool quoted = rest.size > 1 && rest.data[0] == '\\';
		char c = rest.data[quoted];

		if (tfev_str_take(&rest, "(?:")) {
			tfev_buf_byte(out, '(');
			parentheses++;
		} else if (tfev_str_take(&rest, "[")) {
			translate_set(out, &rest);
		} else if (quoted && class_for(tfev_lower(c))) {
			tfev_buf_printf(out, "[%s%s]", c == tfev_lower(c) ? "" : "^", class_for(tfev_lower(c)));
			rest = tfev_str_skip(rest, 2);
		} else {
			if (c == '(' && !quoted && ++parentheses < MOST_PARENTHESES &&
			    regex->group_count + 1 < TFEV_REGEX_GROUPS)
				regex->positions[++regex->group_count] = parentheses;
			tfev_buf_add(out, tfev_str_head(rest, 1U + quoted));
			rest = tfev_str_skip(rest, 1U + quoted);
		}
	}
}

enum tfev_status tfev_regex_compile(struct tfev_regex *regex, struct tfev_str pattern, struct tfev_error *err)
{
	struct tfev_buf posix = {0};
	char cause[128];

	*regex = (struct tfev_regex){0};
	translate(regex, &posix, pattern);

	const char *text = tfev_buf_cstr(&posix);
	int code = posix.failed ? REG_ESPACE : regcomp(&regex->compiled, text, REG_EXTENDED);

	tfev_buf_free(&posix);
	regex->is_compiled = code == 0;
	if (code == 0 || code == REG_ESPACE)
		return code == 0 ? TFEV_OK : tfev_no_memory(err);
	(void)regerror(code, &regex->compiled, cause, sizeof cause);
	return tfev_fail(err, TFEV_USAGE, "\"%.*s\" is not a POSIX extended regular expression: %s%s",
	                 TFEV_FMT(pattern), cause,
	                 tfev_str_starts(pattern, "*") ? " (for any text, write .* and not *)" : "");
}

enum tfev_status tfev_regex_search(const struct tfev_regex *regex, struct tfev_str text,
                                   struct tfev_str groups[TFEV_REGEX_GROUPS], struct tfev_error *err)
{
	regmatch_t matches[MOST_PARENTHESES];

	errno = 0;

	int code = regexec(&regex->compiled, text.data, MOST_PARENTHESES, matches, 0);

	/* glibc reports a failed allocation as REG_NOMATCH. */
	if (code != 0 && errno == ENOMEM)
		code = REG_ESPACE;
	memset(groups, 0, TFEV_REGEX_GROUPS * sizeof *groups);
	for (size_t i = 0; code == 0 && i <= regex->group_count; i++) {
		regmatch_t match = matches[regex->positions[i]];

		if (match.rm_so >= 0)
			groups[i] = tfev_str_between(text.data + match.rm_so, text.data + match.rm_eo);
	}
	return code == 0 || code == REG_NOMATCH ? TFEV_OK : tfev_no_memory(err);
}

void tfev_regex_expand(struct tfev_buf *out, struct tfev_str replacement,
                       const struct tfev_str groups[TFEV_REGEX_GROUPS])
{
	for (size_t i = 0; i < replacement.size; i++) {
		char c = replacement.data[i];
		bool leads = (c == '\\' || c == '$') && i + 1 < replacement.size;

		if (leads && tfev_is_digit(replacement.data[i + 1]))
			tfev_buf_add(out, groups[replacement.data[++i] - '0']);
		else
			tfev_buf_byte(out, replacement.data[i += leads && c == '\\']);
	}
}

void tfev_regex_free(struct tfev_regex *regex)
{
	if (regex->is_compiled)
		regfree(&regex->compiled);
	regex->is_compiled = false;
}
