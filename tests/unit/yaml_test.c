/* YAML has no checksum, so a spoiled file may well be read. It must then give valid JSON. */
#include <tfev_config.h>

#include "base/stream.h"
#include "format/json.h"
#include "format/yaml.h"
#include "support/check.h"

static void check_spoiled(struct tfev_str yaml)
{
	enum tfev_status status = tfev_yaml_to_json(yaml, "spoiled", &built, &failure);
	struct tfev_str json = take_built();
	cJSON *root = NULL;

	if (status == TFEV_OK)
		assert_ok(tfev_json_parse(json, 1, &root, &failure));
	else
		assert_fails(status, TFEV_INVALID, "spoiled: ");
	cJSON_Delete(root);
}

TEST(a_file_that_is_cut_or_flipped_is_read_or_refused)
{
	static const char *const paths[] = {"tests/data/yaml/typed.yaml", "tests/data/yaml/lightning.yaml"};

	if (!TFEV_HAVE_YAML)
		skip();
	EACH (i, paths) {
		struct tfev_stream stream;
		struct tfev_buf bytes = {0};

		assert_ok(tfev_stream_open(&stream, paths[i], &failure));
		assert_ok(tfev_stream_read_all(&stream, &bytes, &failure));
		for (size_t at = 0; at < bytes.size; at++) {
			check_spoiled((struct tfev_str){bytes.data, at});
			bytes.data[at] ^= 0x11;
			check_spoiled(tfev_buf_str(&bytes));
			bytes.data[at] ^= 0x11;
		}
		tfev_stream_close(&stream);
		tfev_buf_free(&bytes);
	}
}

RUN_TESTS(CASE(a_file_that_is_cut_or_flipped_is_read_or_refused))
