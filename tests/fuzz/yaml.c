/* YAML becomes JSON that tfev reads, or is refused. */
#include "format/yaml.h"
#include "format/json.h"
#include "format/text.h"
#include "support/fuzz.h"

void fuzz(struct tfev_str input)
{
	struct tfev_buf yaml = {0}, json = {0};
	struct tfev_error err;
	cJSON *root = NULL;

	tfev_text_add_utf8(&yaml, input);
	if (accepted(tfev_yaml_to_json(tfev_buf_str(&yaml), "input", &json, &err), &err))
		REQUIRE(tfev_json_parse(tfev_buf_str(&json), 1, &root, &err) == TFEV_OK);
	cJSON_Delete(root);
	tfev_buf_free(&yaml);
	tfev_buf_free(&json);
}
