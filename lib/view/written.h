/* What a writer has taken, for a dry run. */
#ifndef TFEV_VIEW_WRITTEN_H
#define TFEV_VIEW_WRITTEN_H

#include "view/sheet.h"
#include "write/writer.h"

/* A table with a row for each run and tag. */
TFEV_MUST_USE enum tfev_status tfev_show_written(const struct tfev_writer *writer, struct tfev_sink *out,
                                                 struct tfev_error *err);

/* The same table for embeddings, which no writer holds. The caller finishes the sheet. */
void tfev_written_start(struct tfev_sheet *sheet, struct tfev_sink *out);
TFEV_MUST_USE enum tfev_status tfev_written_add_embedding(void *sheet, struct tfev_str tag, int64_t step,
                                                          struct tfev_error *err);

#endif
