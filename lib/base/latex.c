#include "base/latex.h"

#include "base/escape.h"
#include "base/utf8.h"

#define WIDEST_TEXT 200
#define LATIN_1_LETTERS 0xC0
#define GREEK_CAPITALS 0x391
#define GREEK_SMALL_LETTERS 0x3B1

struct spelling {
	uint32_t code;
	const char *text;
};

/* After the end of a row, [ and * would be taken as its arguments. The usual fonts have other glyphs in the
 * places of < > | and ". */
static const struct spelling spellings[] = {
	{'#', "\\#"},
	{'$', "\\$"},
	{'%', "\\%"},
	{'&', "\\&"},
	{'_', "\\_"},
	{'{', "\\{"},
	{'}', "\\}"},
	{'\\', "\\textbackslash{}"},
	{'^', "\\textasciicircum{}"},
	{'~', "\\textasciitilde{}"},
	{'<', "\\textless{}"},
	{'>', "\\textgreater{}"},
	{'|', "\\textbar{}"},
	{'"', "\\texttt{\\char34}"},
	{'`', "\\`{}"},
	{'[', "{[}"},
	{'*', "{*}"},
	{0xA0, "~"},
	{0xB0, "$^\\circ$"},
	{0xB1, "$\\pm$"},
	{0xB2, "$^2$"},
	{0xB3, "$^3$"},
	{0xB5, "$\\mu$"},
	{0xB7, "$\\cdot$"},
	{0x2013, "\\textendash{}"},
	{0x2014, "\\textemdash{}"},
	{0x2026, "\\dots{}"},
	{0x2191, "$\\uparrow$"},
	{0x2192, "$\\rightarrow$"},
	{0x2193, "$\\downarrow$"},
	{0x2207, "$\\nabla$"},
	{0x2212, "$-$"},
	{0x221E, "$\\infty$"},
	{0x2264, "$\\leq$"},
	{0x2265, "$\\geq$"},
};

/* From U+00C0 on. Eth and thorn are not in the usual fonts. */
static const char *const latin_1_letters[] = {
	"\\`A",  "\\'A",   "\\^A",  "\\~A",      "\\\"A", "\\AA{}",  "\\AE{}", "\\c{C}", "\\`E",   "\\'E",
	"\\^E",  "\\\"E",  "\\`I",  "\\'I",      "\\^I",  "\\\"I",   NULL,     "\\~N",   "\\`O",   "\\'O",
	"\\^O",  "\\~O",   "\\\"O", "$\\times$", "\\O{}", "\\`U",    "\\'U",   "\\^U",   "\\\"U",  "\\'Y",
	NULL,    "\\ss{}", "\\`a",  "\\'a",      "\\^a",  "\\~a",    "\\\"a",  "\\aa{}", "\\ae{}", "\\c{c}",
	"\\`e",  "\\'e",   "\\^e",  "\\\"e",     "\\`i",  "\\'i",    "\\^i",   "\\\"i",  NULL,     "\\~n",
	"\\`o",  "\\'o",   "\\^o",  "\\~o",      "\\\"o", "$\\div$", "\\o{}",  "\\`u",   "\\'u",   "\\^u",
	"\\\"u", "\\'y",   NULL,    "\\\"y",
};

/* From U+0391 on, and from U+03B1 on. TeX has no names for the letters that look like Latin ones. */
static const char *const greek_capitals[] = {
	"A",         "B",      "$\\Gamma$", "$\\Delta$",  "E",         "Z", "H",
	"$\\Theta$", "I",      "K",         "$\\Lambda$", "M",         "N", "$\\Xi$",
	"O",         "$\\Pi$", "P",         NULL,         "$\\Sigma$", "T", "$\\Upsilon$",
	"$\\Phi$",   "X",      "$\\Psi$",   "$\\Omega$",
};
static const char *const greek_small_letters[] = {
	"$\\alpha$",  "$\\beta$", "$\\gamma$", "$\\delta$",    "$\\varepsilon$", "$\\zeta$", "$\\eta$",
	"$\\theta$",  "$\\iota$", "$\\kappa$", "$\\lambda$",   "$\\mu$",         "$\\nu$",   "$\\xi$",
	"$o$",        "$\\pi$",   "$\\rho$",   "$\\varsigma$", "$\\sigma$",      "$\\tau$",  "$\\upsilon$",
	"$\\varphi$", "$\\chi$",  "$\\psi$",   "$\\omega$",
};

/* NULL if the character has no spelling of its own. */
static const char *spelling_of(uint32_t code)
{
	if (code - LATIN_1_LETTERS < TFEV_COUNT(latin_1_letters))
		return latin_1_letters[code - LATIN_1_LETTERS];
	if (code - GREEK_CAPITALS < TFEV_COUNT(greek_capitals))
		return greek_capitals[code - GREEK_CAPITALS];
	if (code - GREEK_SMALL_LETTERS < TFEV_COUNT(greek_small_letters))
		return greek_small_letters[code - GREEK_SMALL_LETTERS];
	for (size_t i = 0; i < TFEV_COUNT(spellings); i++)
		if (spellings[i].code == code)
			return spellings[i].text;
	return NULL;
}

/* TeX would set two hyphens as a dash, and two apostrophes as a quotation mark. */
static bool starts_ligature(uint32_t code, struct tfev_str rest)
{
	return (code == '-' || code == '\'') && rest.size && (uint32_t)rest.data[0] == code;
}

static void add_characters(struct tfev_buf *out, struct tfev_str text)
{
	for (size_t count = 0; text.size && count < 2 * (size_t)WIDEST_TEXT; count++) {
		uint32_t code = tfev_utf8_next(&text);
		const char *spelling = spelling_of(code);

		if (spelling)
			tfev_buf_text(out, spelling);
		else if (code < 0x80)
			tfev_buf_byte(out, (char)code);
		else
			tfev_buf_printf(out, "U+%04X", code);
		if (starts_ligature(code, text))
			tfev_buf_text(out, "{}");
	}
}

void tfev_escape_latex(struct tfev_buf *out, struct tfev_str text)
{
	struct tfev_buf printable = {0};
	struct tfev_buf fitted = {0};

	tfev_escape_terminal(&printable, text);
	tfev_utf8_add_fitted(&fitted, tfev_buf_str(&printable), WIDEST_TEXT, "…");
	add_characters(out, tfev_buf_str(&fitted));
	out->failed |= printable.failed || fitted.failed;
	tfev_buf_free(&printable);
	tfev_buf_free(&fitted);
}
