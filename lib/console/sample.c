#include "console/sample.h"

#include "base/limits.h"
#include "table/words.h"

#define WHOLE_START (256 * TFEV_KIB) /* Bytes that are kept before any line is left out. */
#define ROOM_FOR_CHATTER (512 * TFEV_KIB)
#define LAYOUT_SLOTS 65536
#define BYTES_OF_A_LAYOUT (24 * TFEV_KIB)
#define FEWEST_OF_A_LAYOUT 8 /* Lines, however long. */
#define STRETCH_LINES 24
#define REACH_OF_NAME 32 /* Bytes before a decimal point. */

/* A layout that is pushed out of its slot is sampled anew. */
struct tfev_layout_count {
	uint32_t layout;
	uint32_t lines, bytes;
};

/* Two sums over the letters, since compilers can make those take many bytes at once, and this sees every byte
 * of the log. Digits, signs and blanks do not count, nor does the first byte of the pieces of a bar. */
static uint32_t layout_of(struct tfev_str line)
{
	uint16_t squares = 0;
	uint16_t cubes = 0;

	for (size_t i = 0; i < line.size; i++) {
		uint8_t byte = (uint8_t)line.data[i];
		uint16_t letter = byte & 0x40 && byte != 0xE2 ? byte : 0;
		uint16_t square = (uint16_t)(letter * letter);

		squares = (uint16_t)(squares + square);
		cubes = (uint16_t)(cubes + square * letter);
	}
	return (uint32_t)squares << 16 | cubes;
}

enum tfev_status tfev_line_list_fill(struct tfev_line_list *list, struct tfev_str text,
                                     struct tfev_error *err)
{
	struct tfev_str line;

	list->count = 0;
	for (tfev_screen_start(&list->screen, text); tfev_screen_next(&list->screen, &line);)
		TFEV_TRY(TFEV_APPEND(*list, ((struct tfev_listed_line){line, layout_of(line)}), err));
	return tfev_buf_status(&list->screen.clean, err);
}

void tfev_line_list_free(struct tfev_line_list *list)
{
	free(list->items);
	tfev_screen_free(&list->screen);
}

/* The text just before the line's first number with decimals; or nothing. */
static struct tfev_str before_decimals(struct tfev_str line)
{
	const char *start = line.data;

	for (struct tfev_str part; tfev_str_split(&line, '.', &part);) {
		const char *point = part.data + part.size;

		if (part.size && line.size && tfev_is_digit(point[-1]) && tfev_is_digit(point[1]))
			return tfev_str_between(point - TFEV_MIN(point - start, REACH_OF_NAME), point);
	}
	return TFEV_STR("");
}

/* A layout has one of two slots. The commoner of their owners stays, so that chatter cannot push it out. */
static struct tfev_layout_count *count_of(struct tfev_line_sample *sample, uint32_t layout)
{
	size_t slot = (layout * 0x9E3779B1U) >> 16;
	struct tfev_layout_count *count = &sample->counts[slot];
	struct tfev_layout_count *other = &sample->counts[slot ^ 1];

	if (count->layout == layout)
		return count;
	if (other->layout == layout)
		return other;
	count = other->lines < count->lines ? other : count;
	*count = (struct tfev_layout_count){.layout = layout};
	return count;
}

/* As the sample fills up, a line that has been seen only once, such as generated text, needs a number with
 * decimals to get in, and later a score's name too. Then only the first few of each layout get in. */
static bool is_news(struct tfev_line_sample *sample, struct tfev_listed_line line)
{
	struct tfev_layout_count *count = count_of(sample, line.layout);
	bool is_half_full = sample->bytes_kept > TFEV_MAX_LINE_SAMPLE / 2;

	if (count->lines >= FEWEST_OF_A_LAYOUT && (count->bytes >= BYTES_OF_A_LAYOUT || is_half_full))
		return false;
	count->lines++;
	count->bytes += (uint32_t)line.text.size;
	if (count->lines > 1 || sample->bytes_kept < ROOM_FOR_CHATTER)
		return true;

	struct tfev_str name = before_decimals(line.text);

	return sample->bytes_kept < 2 * ROOM_FOR_CHATTER ? name.size > 0 : tfev_names_score(name);
}

static enum tfev_status skip(struct tfev_line_sample *sample, struct tfev_str line, struct tfev_error *err)
{
	struct tfev_buf *copy = &sample->before[sample->skipped++ % TFEV_COUNT(sample->before)];

	copy->size = 0;
	tfev_buf_add(copy, line);
	return tfev_buf_status(copy, err);
}

enum tfev_status tfev_line_sample_add(struct tfev_line_sample *sample, struct tfev_listed_line line,
                                      tfev_keep_line_fn *keep, void *context, struct tfev_error *err)
{
	if (!sample->counts && !(sample->counts = tfev_calloc(LAYOUT_SLOTS, sizeof *sample->counts)))
		return tfev_no_memory(err);
	if (sample->bytes_kept > TFEV_MAX_LINE_SAMPLE)
		return TFEV_OK;

	uint64_t number = sample->lines++;

	if (is_news(sample, line) || sample->bytes_kept < WHOLE_START) {
		sample->keep_until = TFEV_MAX(sample->keep_until, number + 2);
	} else if (number >= sample->next_stretch && sample->bytes_kept < TFEV_MAX_LINE_SAMPLE / 2) {
		sample->keep_until = number + STRETCH_LINES;
		sample->next_stretch = number + number / 16 + STRETCH_LINES;
	}
	if (number >= sample->keep_until)
		return skip(sample, line.text, err);

	uint64_t first = sample->skipped - TFEV_MIN(sample->skipped, TFEV_COUNT(sample->before));

	for (uint64_t i = first; i < sample->skipped; i++) {
		struct tfev_str earlier = tfev_buf_str(&sample->before[i % TFEV_COUNT(sample->before)]);

		sample->bytes_kept += earlier.size;
		TFEV_TRY(keep(context, earlier, i == first && first > 0, err));
	}
	sample->skipped = 0;
	sample->bytes_kept += line.text.size;
	return keep(context, line.text, false, err);
}

void tfev_line_sample_free(struct tfev_line_sample *sample)
{
	free(sample->counts);
	for (size_t i = 0; i < TFEV_COUNT(sample->before); i++)
		tfev_buf_free(&sample->before[i]);
	*sample = (struct tfev_line_sample){0};
}
