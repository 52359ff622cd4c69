#include "chart/shared_words.h"

static struct tfev_str last_bytes(struct tfev_str text, size_t size)
{
	return tfev_str_skip(text, text.size - size);
}

static struct tfev_str common_end(struct tfev_str a, struct tfev_str b)
{
	size_t size = 0;

	while (size < a.size && size < b.size && a.data[a.size - 1 - size] == b.data[b.size - 1 - size])
		size++;
	return last_bytes(a, size);
}

static bool starts_number(struct tfev_str text, size_t at)
{
	return at < text.size && (tfev_is_digit(text.data[at]) || text.data[at] == '-' || text.data[at] == '.');
}

void tfev_shared_words_add(struct tfev_shared_words *shared, struct tfev_str name)
{
	if (shared->name_count++ == 0) {
		*shared =
			(struct tfev_shared_words){.name_count = 1, .shortest = name.size, .start = name, .end = name};
		return;
	}

	struct tfev_str start = tfev_str_common_start(shared->start, name);

	if (start.size < shared->start.size)
		shared->number_follows = starts_number(shared->start, start.size);
	shared->number_follows |= starts_number(name, start.size);
	shared->start = start;
	shared->end = common_end(shared->end, name);
	shared->shortest = TFEV_MIN(shared->shortest, name.size);
}

static bool parts_words(char separator, bool number_follows)
{
	return separator == '/' || (tfev_str_has(TFEV_STR("_-,. "), separator) && !number_follows);
}

void tfev_shared_words_finish(struct tfev_shared_words *shared)
{
	struct tfev_str start = shared->start;
	struct tfev_str end = shared->end;
	size_t room = shared->name_count > 1 && shared->shortest ? shared->shortest - 1 : 0;
	size_t size = TFEV_MIN(start.size, room);

	while (size && !parts_words(start.data[size - 1],
	                            size == start.size ? shared->number_follows : starts_number(start, size)))
		size--;
	shared->start = tfev_str_head(start, size);

	end = last_bytes(end, TFEV_MIN(end.size, room - size));
	while (end.size && !parts_words(end.data[0], starts_number(end, 1)))
		end = tfev_str_skip(end, 1);
	shared->end = end;
}

struct tfev_str tfev_shared_words_drop(const struct tfev_shared_words *shared, struct tfev_str name)
{
	size_t dropped = shared->start.size + shared->end.size;

	if (name.size <= dropped || !tfev_str_has_prefix(name, shared->start) ||
	    !tfev_str_equal(last_bytes(name, shared->end.size), shared->end))
		return name;
	return tfev_str_head(tfev_str_skip(name, shared->start.size), name.size - dropped);
}
