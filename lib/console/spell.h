/* Writes the pattern of a shape, in the language that users write too. */
#ifndef TFEV_CONSOLE_SPELL_H
#define TFEV_CONSOLE_SPELL_H

#include "console/families.h"

struct tfev_spelling {
	unsigned flags; /* Beside those of the shape's family. */
	bool is_heading;
	bool takes_stamp; /* The first timestamp is the wall time. */
	struct tfev_str under;
};

/* `tokens` are those of the shape's example. A shape whose family is not read gives nothing but its heading.
 */
void tfev_spell_shape(struct tfev_buf *out, const struct tfev_line_shape *shape,
                      const struct tfev_tokens *tokens, struct tfev_spelling spelling);

#endif
