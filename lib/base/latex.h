/* Text for LaTeX, such that pdflatex takes it without any package. */
#ifndef TFEV_BASE_LATEX_H
#define TFEV_BASE_LATEX_H

#include "base/buf.h"

/* Adds text that is fit for a table cell. Accented Latin letters, Greek letters and a few signs are set as
 * such. Any other character beyond ASCII is spelled as its code point, such as U+4E2D, since pdflatex would
 * stop at it. Text that is wider than TeX can measure loses its middle. */
void tfev_escape_latex(struct tfev_buf *out, struct tfev_str text);

#endif
