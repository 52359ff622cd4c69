/* What values mean: tensors in all their forms, kinds, and the content of each kind. */
#include "event/json.h"
#include "event/wire.h"
#include "format/json_writer.h"
#include "summary/content.h"
#include "support/check.h"

#define PLUGIN(name) ",'metadata':{'plugin_data':{'plugin_name':'" name "'}}"
#define VECTOR(size) "'tensor_shape':{'dim':[{'size':" #size "}]}"
#define MATRIX(rows, columns) "'tensor_shape':{'dim':[{'size':" #rows "},{'size':" #columns "}]}"

static struct tfev_buf record;
static struct tfev_items batch;
static struct tfev_content content;

/* The fields of a Value as JSON, with single quotes for double ones. */
static const struct tfev_item *item_for(const char *fields)
{
	cJSON *object;

	tfev_buf_printf(&built, "{'summary':{'value':[{%s}]}}", fields);
	for (char *quote; (quote = memchr(built.data, '\'', built.size));)
		*quote = '"';
	record.size = 0;
	assert_ok(tfev_json_parse(take_built(), 1, &object, &failure));
	assert_ok(tfev_event_from_json(&record, object, &failure));
	cJSON_Delete(object);
	assert_ok(tfev_items_decode(&batch, tfev_buf_str(&record), &failure));
	return &batch.items[0];
}

static enum tfev_status read_value(const char *fields)
{
	const struct tfev_item *item = item_for(fields);

	return tfev_content_read(&content, item, tfev_kind_of(item, TFEV_TENSOR), &failure);
}

TEST(tensors_are_read_from_every_list)
{
	static const char *const cases[][2] = {
		{"'tensor':{'dtype':1,'float_val':[0.1]}", "[0.1]"},
		{"'tensor':{'dtype':2,'double_val':[1,2]," VECTOR(4) "}", "[1,2,2,2]"},
		{"'tensor':{'dtype':3," MATRIX(0, 3) "}", "[]"},
		{"'tensor':{'dtype':4,'int_val':[255]}", "[255]"},
		{"'tensor':{'dtype':4,'uint32_val':[250]}", "[250]"},
		{"'tensor':{'dtype':5,'int_val':[7],'tensor_content':{'base64':'/v8='}}", "[-2]"},
		{"'tensor':{'dtype':6,'int_val':[-128]}", "[-128]"},
		{"'tensor':{'dtype':9,'int64_val':[-9007199254740993]}", "[-9007199254740993]"},
		{"'tensor':{'dtype':10,'bool_val':[true]}", "[1]"},
		{"'tensor':{'dtype':14,'half_val':[16320]}", "[1.5]"},
		{"'tensor':{'dtype':17,'int_val':[65535]}", "[65535]"},
		{"'tensor':{'dtype':19,'half_val':[15872]}", "[1.5]"},
		{"'tensor':{'dtype':19,'half_val':[1069547520]}" PLUGIN("tensor"), "[1.5]"},
		{"'tensor':{'dtype':19,'float_val':[1.5]}", "[1.5]"},
		{"'tensor':{'dtype':22,'uint32_val':[4294967295]}", "[4294967295]"},
		{"'tensor':{'dtype':23,'uint64_val':[18446744073709551615]}", "[18446744073709551615]"},
	};

	EACH (i, cases) {
		assert_ok(read_value(cases[i][0]));
		tfev_json_add_elements(&built, &content.tensor.array);
		assert_built(cases[i][1]);
		if (content.tensor.array.count == 1)
			assert_true(same_number(batch.items[0].number, tfev_array_at(&content.tensor.array, 0)));
	}
}

TEST(a_tensor_that_stores_no_numbers_is_not_filled_with_zeros)
{
	assert_ok(read_value("'tensor':{'dtype':3," VECTOR(2) "}"));
	assert_true(content.tensor.is_numeric && content.tensor.array.count == 2);
	assert_null(content.tensor.array.data);
}

TEST(a_value_that_contradicts_itself_or_its_plugin_is_refused)
{
	static const char *const cases[][2] = {
		{"'tensor':{'dtype':1,'float_val':[1,2]}", "shape () has 2 elements"},
		{"'tensor':{'dtype':1,'tensor_content':'abc'}", "has 3 bytes"},
		{"'tensor':{'dtype':1," VECTOR(-1) "}", "shape is negative"},
		{"'tensor':{'dtype':1," MATRIX(4294967296, 4294967296) "}", "too large"},
		{"'tensor':{'dtype':1,'float_val':[1]," VECTOR(16777218) "}", "limit for filling in"},
		{"'tensor':{'dtype':7,'string_val':['a']," VECTOR(2) "}", "has 1 string"},
		{"'histo':{'bucket':[1]}", "1 counts for 0 edges"},
		{"'tensor':{'dtype':2," MATRIX(3, 2) "}" PLUGIN("histograms"), "left, right and count"},
		{"'tensor':{'dtype':7,'string_val':['1','x']," VECTOR(2) "}" PLUGIN("images"), "a width, a height"},
		{"'tensor':{'dtype':7,'string_val':['a']}" PLUGIN("audio"), "rows of audio clips"},
		{"'tensor':{'dtype':1}" PLUGIN("text"), "expected text"},
		{"'tensor':{'dtype':1," MATRIX(5, 2) "}" PLUGIN("pr_curves"), "six rows"},
	};

	EACH (i, cases)
		assert_fails(read_value(cases[i][0]), TFEV_INVALID, cases[i][1]);
}

TEST(the_kind_goes_by_form_then_plugin_then_the_first_value)
{
	static const struct {
		const char *fields;
		enum tfev_kind first, kind;
	} cases[] = {
		{"'simple_value':1" PLUGIN("text"), TFEV_IMAGE, TFEV_SCALAR},
		{"'audio':{}", TFEV_TENSOR, TFEV_AUDIO},
		{"'tensor':{'dtype':9,'int64_val':[1]}" PLUGIN("scalars"), TFEV_TENSOR, TFEV_SCALAR},
		{"'tensor':{'dtype':1,'float_val':[1]}", TFEV_SCALAR, TFEV_SCALAR},
		{"'tensor':{'dtype':1,'float_val':[1]}", TFEV_TENSOR, TFEV_TENSOR},
		{"'tensor':{'dtype':1}" PLUGIN("scalars"), TFEV_SCALAR, TFEV_TENSOR},
		{"'tensor':{'dtype':1,'float_val':[1]}" PLUGIN("mesh"), TFEV_SCALAR, TFEV_TENSOR},
		{"'tag':'t'" PLUGIN("hparams"), TFEV_TENSOR, TFEV_HPARAMS},
		{"'tag':'t'" PLUGIN("images"), TFEV_TENSOR, TFEV_TENSOR},
	};

	EACH (i, cases)
		assert_for(cases[i].fields, tfev_kind_of(item_for(cases[i].fields), cases[i].first) == cases[i].kind);
}

TEST(both_encodings_of_a_histogram_show_the_same)
{
	static const char *const encodings[] = {
		"'histo':{'min':1,'max':5,'num':4,'bucket_limit':[0,2,3,8,9],'bucket':[0,1,0,3,0]}",
		"'tensor':{'dtype':2,'double_val':[1,2,1,2,3,0,3,5,3]," MATRIX(3, 3) "}" PLUGIN("histograms"),
	};
	static const struct tfev_bucket buckets[] = {{1, 2, 1}, {2, 3, 0}, {3, 5, 3}};
	const struct tfev_distribution *shown = &content.distribution;

	EACH (i, encodings) {
		assert_ok(read_value(encodings[i]));
		assert_true(shown->min == 1 && shown->max == 5 && shown->total == 4 && shown->size == 3);
		assert_memory_equal(shown->buckets, buckets, sizeof buckets);
		assert_exactly(tfev_distribution_quantile(shown, 0), 1);
		assert_exactly(tfev_distribution_quantile(shown, 0.625), 4);
		assert_exactly(tfev_distribution_quantile(shown, 1), 5);
	}
	assert_ok(read_value("'histo':{}"));
	assert_exactly(tfev_distribution_quantile(shown, 0.5), NAN);
}

TEST(a_tensor_holds_several_images_clips_or_cells)
{
	assert_ok(
		read_value("'tensor':{'dtype':7,'string_val':['5','6','a','b']," VECTOR(4) "}" PLUGIN("images")));
	assert_true(content.count == 2 && content.images[1].width == 5 && content.images[1].height == 6);
	assert_text(content.images[1].encoded, "b");

	assert_ok(
		read_value("'tensor':{'dtype':7,'string_val':['a','','b','']," MATRIX(2, 2) "}" PLUGIN("audio")));
	assert_int_equal(content.count, 2);
	assert_text(content.clips[1].encoded, "b");

	assert_ok(read_value(
		"'tensor':{'dtype':7,'string_val':['a','b|','c\\nd','']," MATRIX(2, 2) "}" PLUGIN("text")));
	assert_text(tfev_buf_str(&content.text), "| a | b\\| |\n|---|---|\n| c<br>d |  |\n");
}

TEST(hparams_come_back_sorted)
{
	static const char *const names[] = {"optimizer", "lr", "amp"};
	static const struct tfev_hparam settings[] = {
		{TFEV_HPARAM_TEXT, 0, BYTES("adam")}, {TFEV_HPARAM_NUMBER, 0.01, {0}}, {TFEV_HPARAM_BOOL, 1, {0}}};
	struct tfev_map hparams = {0};

	EACH (i, names)
		*(struct tfev_hparam *)tfev_map_put(&hparams, tfev_str(names[i]), sizeof settings[i]) = settings[i];
	assert_ok(tfev_hparams_pack(&hparams, 1, &built, &failure));
	tfev_map_free(&hparams);
	assert_ok(tfev_hparams_unpack(take_built(), &hparams, &failure));

	for (size_t i = 0; i < hparams.count; i++) {
		const struct tfev_hparam *hparam = hparams.items[i].value;

		tfev_buf_printf(&built, " %s=%g,%.*s", hparams.items[i].key.data, hparam->number,
		                TFEV_FMT(hparam->text));
		EACH (j, settings)
			assert_int_equal(tfev_hparam_equal(hparam, &settings[j]), i + j == 2);
	}
	assert_built(" amp=1, lr=0.01, optimizer=0,adam");
	tfev_map_free(&hparams);
}

/* Makes `built` the content of a field. */
static void wrap_in(unsigned number)
{
	struct tfev_buf inner = built;

	built = (struct tfev_buf){0};
	tfev_wire_add_bytes(&built, TFEV_KEY(number, TFEV_WIRE_BYTES), tfev_buf_str(&inner));
	tfev_buf_free(&inner);
}

/* An hparam that is {"k": "v"} inside so many lists. */
static enum tfev_status unpack_nested(int lists)
{
	tfev_buf_text(&built, "\x2A\x0A\x0A\x08\x0A\x01k\x12\x03\x1A\x01v");
	for (int i = 0; i < lists; i++) {
		wrap_in(1);
		wrap_in(6);
	}
	wrap_in(2);
	wrap_in(1);
	wrap_in(3);
	tfev_content_free(&content);
	return tfev_hparams_unpack(take_built(), &content.hparams, &failure);
}

TEST(nested_hparams_become_json_up_to_a_limit)
{
	assert_ok(unpack_nested(2));
	assert_text(((struct tfev_hparam *)content.hparams.items[0].value)->text, "[[{\"k\": \"v\"}]]");
	assert_fails(unpack_nested(TFEV_MAX_NESTING), TFEV_INVALID, "nested past the limit");
}

RUN_TESTS(CASE(tensors_are_read_from_every_list),
          CASE(a_tensor_that_stores_no_numbers_is_not_filled_with_zeros),
          CASE(a_value_that_contradicts_itself_or_its_plugin_is_refused),
          CASE(the_kind_goes_by_form_then_plugin_then_the_first_value),
          CASE(both_encodings_of_a_histogram_show_the_same),
          CASE(a_tensor_holds_several_images_clips_or_cells), CASE(hparams_come_back_sorted),
          CASE(nested_hparams_become_json_up_to_a_limit))
