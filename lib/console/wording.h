/* What the words of a line say beyond naming its numbers: its phase, and whether it is prose or a warning. */
#ifndef TFEV_CONSOLE_WORDING_H
#define TFEV_CONSOLE_WORDING_H

#include "console/fields.h"

/* Completes a form whose fields have their names. `is_in_name` has an entry for each token. */
TFEV_MUST_USE enum tfev_status tfev_read_wording(struct tfev_line_form *form,
                                                 const struct tfev_tokens *tokens, const bool *is_in_name,
                                                 struct tfev_arena *arena, struct tfev_error *err);

#endif
