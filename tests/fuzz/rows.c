/* The splitting of CSV, the two parsers of JSON Lines, and numerals. The first byte chooses a dialect. */
#include "../unit/support/row_oracle.h"
#include "base/parse.h"
#include "support/fuzz.h"
#include "table/numeral.h"

static void read_numeral(struct tfev_str text, enum tfev_decimal decimal)
{
	struct tfev_numeral numeral = tfev_numeral_read(text);
	char room[TFEV_NUMERAL_ROOM];
	struct tfev_str plain = tfev_numeral_plain(&numeral, decimal, room);
	double number;

	REQUIRE(plain.size == 0 || tfev_parse_double(plain, &number));
}

void fuzz(struct tfev_str input)
{
	static const char delimiters[8] = {',', '\t', ';', '|', ':', TFEV_SPACES, TFEV_GAPS, TFEV_NO_DELIMITER};

	if (input.size == 0)
		return;

	uint8_t choice = (uint8_t)input.data[0];
	struct tfev_str text = tfev_str_skip(input, 1);
	struct tfev_dialect dialect = {delimiters[choice % 8], choice & 8, choice & 16,
	                               choice % 8 < 2 && choice & 32};
	bool taken;

	require_no(csv_cut_fault(&dialect, text, text.size * (1U + choice / 64) / 4));
	require_no(json_row_fault(text, &taken));
	read_numeral(text, choice & 1 ? TFEV_DECIMAL_COMMA : TFEV_DECIMAL_POINT);
}
