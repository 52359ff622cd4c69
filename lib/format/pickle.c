/* A pickle is a program for a stack machine. Python's pickletools module documents the opcodes. */
#include "format/pickle.h"

#include "base/limits.h"
#include "base/parse.h"

#define NEWEST_PROTOCOL 5

enum action {
	UNKNOWN,
	IGNORE,
	PROTOCOL,
	STOP,
	MARK,
	POP,
	PUSH_OTHER,
	PUSH_EMPTY_TUPLE,
	PUSH_FALSE,
	PUSH_TRUE,
	PUSH_UNSIGNED,
	PUSH_SIGNED,
	PUSH_DECIMAL,
	PUSH_TEXT,
	NAMED_GLOBAL,
	STACK_GLOBAL,
	SEQUENCE,
	DICT,
	APPEND,
	SET_ITEMS,
	CALL,
	BUILD,
	PERSISTENT,
	MEMOIZE,
	PUT,
	GET,
};

/* What follows an opcode in the bytes. */
enum argument {
	FIXED,   /* `size` bytes. */
	COUNTED, /* A length of `size` bytes, and then that many. */
	LINES,   /* `size` lines. */
};

#define TO_MARK (-1) /* As a number of operands: all that were pushed since the last mark. */

static const struct opcode {
	enum action action;
	int operands; /* How many objects the opcode takes from the stack. */
	enum argument argument;
	size_t size;
} opcodes[256] = {
	[0x80] = {PROTOCOL, 0, FIXED, 1},
	[0x95] = {IGNORE, 0, FIXED, 8}, /* FRAME */
	['.'] = {STOP, 1, FIXED, 0},
	['('] = {MARK, 0, FIXED, 0},
	['0'] = {POP, 1, FIXED, 0},
	['1'] = {POP, TO_MARK, FIXED, 0},

	['N'] = {PUSH_OTHER, 0, FIXED, 0}, /* NONE */
	['G'] = {PUSH_OTHER, 0, FIXED, 8}, /* BINFLOAT */
	[0x88] = {PUSH_TRUE, 0, FIXED, 0},
	[0x89] = {PUSH_FALSE, 0, FIXED, 0},
	['K'] = {PUSH_UNSIGNED, 0, FIXED, 1},  /* BININT1 */
	['M'] = {PUSH_UNSIGNED, 0, FIXED, 2},  /* BININT2 */
	['J'] = {PUSH_SIGNED, 0, FIXED, 4},    /* BININT */
	[0x8A] = {PUSH_SIGNED, 0, COUNTED, 1}, /* LONG1 */
	[0x8B] = {PUSH_SIGNED, 0, COUNTED, 4}, /* LONG4 */
	['I'] = {PUSH_DECIMAL, 0, LINES, 1},   /* INT */
	['L'] = {PUSH_DECIMAL, 0, LINES, 1},   /* LONG */

	[0x8C] = {PUSH_TEXT, 0, COUNTED, 1}, /* SHORT_BINUNICODE */
	['X'] = {PUSH_TEXT, 0, COUNTED, 4},  /* BINUNICODE */
	[0x8D] = {PUSH_TEXT, 0, COUNTED, 8}, /* BINUNICODE8 */
	['U'] = {PUSH_TEXT, 0, COUNTED, 1},  /* SHORT_BINSTRING */
	['T'] = {PUSH_TEXT, 0, COUNTED, 4},  /* BINSTRING */
	['C'] = {PUSH_TEXT, 0, COUNTED, 1},  /* SHORT_BINBYTES */
	['B'] = {PUSH_TEXT, 0, COUNTED, 4},  /* BINBYTES */
	[0x8E] = {PUSH_TEXT, 0, COUNTED, 8}, /* BINBYTES8 */
	[0x96] = {PUSH_TEXT, 0, COUNTED, 8}, /* BYTEARRAY8 */

	[')'] = {PUSH_EMPTY_TUPLE, 0, FIXED, 0},
	[']'] = {SEQUENCE, 0, FIXED, 0},        /* EMPTY_LIST */
	[0x8F] = {SEQUENCE, 0, FIXED, 0},       /* EMPTY_SET */
	[0x85] = {SEQUENCE, 1, FIXED, 0},       /* TUPLE1 */
	[0x86] = {SEQUENCE, 2, FIXED, 0},       /* TUPLE2 */
	[0x87] = {SEQUENCE, 3, FIXED, 0},       /* TUPLE3 */
	['t'] = {SEQUENCE, TO_MARK, FIXED, 0},  /* TUPLE */
	['l'] = {SEQUENCE, TO_MARK, FIXED, 0},  /* LIST */
	[0x91] = {SEQUENCE, TO_MARK, FIXED, 0}, /* FROZENSET */
	['a'] = {APPEND, 1, FIXED, 0},
	['e'] = {APPEND, TO_MARK, FIXED, 0},  /* APPENDS */
	[0x90] = {APPEND, TO_MARK, FIXED, 0}, /* ADDITEMS */
	['}'] = {DICT, 0, FIXED, 0},
	['d'] = {DICT, TO_MARK, FIXED, 0},
	['s'] = {SET_ITEMS, 2, FIXED, 0},
	['u'] = {SET_ITEMS, TO_MARK, FIXED, 0},

	['c'] = {NAMED_GLOBAL, 0, LINES, 2},
	[0x93] = {STACK_GLOBAL, 2, FIXED, 0},
	['R'] = {CALL, 2, FIXED, 0},       /* REDUCE */
	[0x81] = {CALL, 2, FIXED, 0},      /* NEWOBJ */
	[0x92] = {CALL, 3, FIXED, 0},      /* NEWOBJ_EX */
	['o'] = {CALL, TO_MARK, FIXED, 0}, /* OBJ */
	['b'] = {BUILD, 1, FIXED, 0},
	['Q'] = {PERSISTENT, 1, FIXED, 0},

	[0x94] = {MEMOIZE, 0, FIXED, 0},
	['q'] = {PUT, 0, FIXED, 1},
	['r'] = {PUT, 0, FIXED, 4},
	['h'] = {GET, 0, FIXED, 1},
	['j'] = {GET, 0, FIXED, 4},
};

struct machine {
	struct tfev_pickles *pickles;
	struct tfev_str rest;
	TFEV_VEC(struct tfev_pickled *) stack; /* A mark is NULL. */
	TFEV_VEC(struct tfev_pickled *) memo;
	struct tfev_pickled *result;

	/* These cannot change, and are many of the objects of a checkpoint, so each is made only once. */
	struct tfev_pickled *small_integers[256], *empty_tuple, *other;

	/* For the current opcode. The operands lie just above the stack, until the next push. */
	struct tfev_str argument;
	struct tfev_pickled **operands;
	size_t operand_count;
};

static enum tfev_status damaged(const char *cause, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "the pickle is damaged: %s", cause);
}

static uint64_t little_endian(struct tfev_str bytes)
{
	uint64_t value = 0;

	for (size_t i = bytes.size; i-- > 0;)
		value = value << 8 | (uint8_t)bytes.data[i];
	return value;
}

static enum tfev_status take_bytes(struct machine *machine, uint64_t size, struct tfev_error *err)
{
	if (size > machine->rest.size)
		return tfev_fail(err, TFEV_TRUNCATED, "the pickle is cut short");
	machine->argument = tfev_str_head(machine->rest, (size_t)size);
	machine->rest = tfev_str_skip(machine->rest, (size_t)size);
	return TFEV_OK;
}

/* Lines come without the last newline. */
static enum tfev_status take_argument(struct machine *machine, const struct opcode *opcode,
                                      struct tfev_error *err)
{
	size_t size = 0;

	if (opcode->argument != LINES) {
		TFEV_TRY(take_bytes(machine, opcode->size, err));
		return opcode->argument == COUNTED ? take_bytes(machine, little_endian(machine->argument), err)
		                                   : TFEV_OK;
	}
	for (size_t lines = 0; lines < opcode->size && size <= machine->rest.size; size++)
		lines += size < machine->rest.size && machine->rest.data[size] == '\n';
	TFEV_TRY(take_bytes(machine, size, err));
	machine->argument.size--;
	return TFEV_OK;
}

static enum tfev_status take_operands(struct machine *machine, int wanted, struct tfev_error *err)
{
	size_t most = wanted == TO_MARK ? SIZE_MAX : (size_t)wanted;
	size_t first = machine->stack.count;

	while (machine->stack.count - first < most && first > 0 && machine->stack.items[first - 1])
		first--;
	machine->operands = machine->stack.items + first;
	machine->operand_count = machine->stack.count - first;
	if (wanted == TO_MARK ? first == 0 : machine->operand_count < most)
		return damaged("an opcode lacks its operands", err);
	machine->stack.count = wanted == TO_MARK ? first - 1 : first;
	return TFEV_OK;
}

static struct tfev_pickled *top_of(const struct machine *machine)
{
	return machine->stack.count ? TFEV_LAST(machine->stack) : NULL;
}

/* Whatever takes memory has been pushed, so the limit is kept here. */
static enum tfev_status push(struct machine *machine, struct tfev_pickled *object, struct tfev_error *err)
{
	if (++machine->pickles->object_count > TFEV_MAX_PICKLED_OBJECTS)
		return tfev_fail(err, TFEV_INVALID, "the pickle has more than the limit of %d objects",
		                 TFEV_MAX_PICKLED_OBJECTS);
	return TFEV_APPEND(machine->stack, object, err);
}

static enum tfev_status push_new(struct machine *machine, struct tfev_pickled content, struct tfev_error *err)
{
	struct tfev_pickled *object = tfev_arena_alloc(&machine->pickles->arena, 1, sizeof *object);

	if (!object)
		return tfev_no_memory(err);
	*object = content;
	return push(machine, object, err);
}

static enum tfev_status push_shared(struct machine *machine, struct tfev_pickled **shared,
                                    struct tfev_pickled content, struct tfev_error *err)
{
	TFEV_TRY(*shared ? push(machine, *shared, err) : push_new(machine, content, err));
	*shared = top_of(machine);
	return TFEV_OK;
}

static enum tfev_status push_integer(struct machine *machine, int64_t value, struct tfev_error *err)
{
	struct tfev_pickled integer = {TFEV_PICKLED_INTEGER, .integer = value};

	if ((uint64_t)value < TFEV_COUNT(machine->small_integers))
		return push_shared(machine, &machine->small_integers[value], integer, err);
	return push_new(machine, integer, err);
}

static enum tfev_status push_other(struct machine *machine, struct tfev_error *err)
{
	return push_shared(machine, &machine->other, (struct tfev_pickled){.type = TFEV_PICKLED_OTHER}, err);
}

static enum tfev_status push_signed(struct machine *machine, struct tfev_error *err)
{
	struct tfev_str bytes = machine->argument;

	if (bytes.size > sizeof(int64_t))
		return push_other(machine, err);

	uint64_t sign = bytes.size ? (uint64_t)1 << (8 * bytes.size - 1) : 0;

	return push_integer(machine, (int64_t)((little_endian(bytes) ^ sign) - sign), err);
}

static enum tfev_status push_decimal(struct machine *machine, struct tfev_error *err)
{
	struct tfev_str digits = machine->argument;
	int64_t value;

	digits.size -= tfev_str_ends(digits, "L");
	return tfev_parse_integer(digits, &value) ? push_integer(machine, value, err) : push_other(machine, err);
}

/* Both parts may come from the memo, again and again, so the copy has a bound. */
static enum tfev_status push_global(struct machine *machine, struct tfev_str module, struct tfev_str name,
                                    struct tfev_error *err)
{
	const size_t longest = 100;
	struct tfev_pickled global = {.type = TFEV_PICKLED_GLOBAL};
	struct tfev_buf joined = {0};

	tfev_buf_add(&joined, tfev_str_head(module, TFEV_MIN(module.size, longest)));
	tfev_buf_byte(&joined, '.');
	tfev_buf_add(&joined, tfev_str_head(name, TFEV_MIN(name.size, longest)));
	TFEV_TRY(tfev_arena_take(&machine->pickles->arena, &joined, &global.text, err));
	return push_new(machine, global, err);
}

static enum tfev_status push_named_global(struct machine *machine, struct tfev_error *err)
{
	struct tfev_str name = machine->argument;
	struct tfev_str module = {0};

	(void)tfev_str_split(&name, '\n', &module);
	return push_global(machine, module, name, err);
}

/* Adds the operands to an object's items, which grow within the arena. */
static enum tfev_status add_items(struct machine *machine, struct tfev_pickled *object, bool has_keys,
                                  struct tfev_error *err)
{
	const size_t item_size = sizeof(struct tfev_pickled *);

	if (!object || object == machine->empty_tuple ||
	    (object->type != TFEV_PICKLED_CALL &&
	     object->type != (has_keys ? TFEV_PICKLED_DICT : TFEV_PICKLED_SEQUENCE)))
		return damaged("items are added to what cannot hold them", err);
	if ((has_keys && machine->operand_count % 2) || (object->items.count && object->has_keys != has_keys))
		return damaged("keys and values do not pair up", err);

	size_t count = object->items.count + machine->operand_count;

	if (count > object->items.capacity) {
		size_t capacity = TFEV_MAX(count, 2 * (size_t)object->items.capacity);
		struct tfev_pickled **items = tfev_arena_alloc(&machine->pickles->arena, capacity, item_size);

		if (!items)
			return tfev_no_memory(err);
		if (object->items.count)
			memcpy(items, object->items.items, object->items.count * item_size);
		object->items.items = items;
		object->items.capacity = (uint32_t)capacity;
	}
	for (size_t i = 0; i < machine->operand_count; i++)
		object->items.items[object->items.count++] = machine->operands[i];
	object->has_keys = has_keys;
	return TFEV_OK;
}

static enum tfev_status push_container(struct machine *machine, enum tfev_pickled_type type,
                                       struct tfev_error *err)
{
	struct tfev_pickled container = {.type = type};

	TFEV_TRY(add_items(machine, &container, type == TFEV_PICKLED_DICT, err));
	return push_new(machine, container, err);
}

static enum tfev_status push_call(struct machine *machine, struct tfev_error *err)
{
	if (machine->operand_count == 0)
		return damaged("a call has no callee", err);

	struct tfev_pickled call = {TFEV_PICKLED_CALL, .callee = machine->operands[0]};

	call.arguments = machine->operand_count > 1 ? machine->operands[1] : NULL;
	return push_new(machine, call, err);
}

static enum tfev_status push_persistent(struct machine *machine, struct tfev_error *err)
{
	struct tfev_pickled persistent = {TFEV_PICKLED_PERSISTENT, .arguments = machine->operands[0]};

	TFEV_TRY(push_new(machine, persistent, err));
	return TFEV_APPEND(machine->pickles->persistent, top_of(machine), err);
}

static enum tfev_status build(struct machine *machine, struct tfev_error *err)
{
	struct tfev_pickled *instance = top_of(machine);

	if (!tfev_pickled_is(instance, TFEV_PICKLED_CALL))
		return damaged("a state is given to what is no instance", err);
	instance->state = machine->operands[0];
	return TFEV_OK;
}

/* Picklers number the memo's entries as they go, so none lies beyond the number of objects. */
static enum tfev_status put(struct machine *machine, uint64_t index, struct tfev_error *err)
{
	if (!top_of(machine) || index > machine->pickles->object_count)
		return damaged("a memo entry is out of place", err);
	while (machine->memo.count <= index)
		TFEV_TRY(TFEV_APPEND(machine->memo, NULL, err));
	machine->memo.items[index] = top_of(machine);
	return TFEV_OK;
}

static enum tfev_status get(struct machine *machine, uint64_t index, struct tfev_error *err)
{
	if (index >= machine->memo.count || !machine->memo.items[index])
		return damaged("it refers to an object that it has not made", err);
	return push(machine, machine->memo.items[index], err);
}

static enum tfev_status act(struct machine *machine, enum action action, struct tfev_error *err)
{
	struct tfev_str argument = machine->argument;

	switch (action) {
	case PROTOCOL:
		return little_endian(argument) <= NEWEST_PROTOCOL ? TFEV_OK : damaged("its protocol is unknown", err);
	case STOP:
		machine->result = machine->operands[0];
		return TFEV_OK;
	case MARK:
		return push(machine, NULL, err);
	case PUSH_OTHER:
		return push_other(machine, err);
	case PUSH_EMPTY_TUPLE:
		return push_shared(machine, &machine->empty_tuple,
		                   (struct tfev_pickled){.type = TFEV_PICKLED_SEQUENCE}, err);
	case PUSH_FALSE:
	case PUSH_TRUE:
		return push_integer(machine, action == PUSH_TRUE, err);
	case PUSH_UNSIGNED:
		return push_integer(machine, (int64_t)little_endian(argument), err);
	case PUSH_SIGNED:
		return push_signed(machine, err);
	case PUSH_DECIMAL:
		return push_decimal(machine, err);
	case PUSH_TEXT:
		return push_new(machine, (struct tfev_pickled){TFEV_PICKLED_TEXT, .text = argument}, err);
	case NAMED_GLOBAL:
		return push_named_global(machine, err);
	case STACK_GLOBAL:
		return push_global(machine, tfev_pickled_text(machine->operands[0]),
		                   tfev_pickled_text(machine->operands[1]), err);
	case SEQUENCE:
		return push_container(machine, TFEV_PICKLED_SEQUENCE, err);
	case DICT:
		return push_container(machine, TFEV_PICKLED_DICT, err);
	case APPEND:
	case SET_ITEMS:
		return add_items(machine, top_of(machine), action == SET_ITEMS, err);
	case CALL:
		return push_call(machine, err);
	case BUILD:
		return build(machine, err);
	case PERSISTENT:
		return push_persistent(machine, err);
	case MEMOIZE:
		return put(machine, machine->memo.count, err);
	case PUT:
		return put(machine, little_endian(argument), err);
	case GET:
		return get(machine, little_endian(argument), err);
	default:
		return TFEV_OK;
	}
}

static enum tfev_status step(struct machine *machine, struct tfev_error *err)
{
	TFEV_TRY(take_bytes(machine, 1, err));

	uint8_t code = (uint8_t)machine->argument.data[0];
	const struct opcode *opcode = &opcodes[code];

	if (opcode->action == UNKNOWN)
		return tfev_fail(err, TFEV_INVALID, "the pickle has the opcode 0x%02X, which tfev does not know",
		                 code);
	TFEV_TRY(take_argument(machine, opcode, err));
	TFEV_TRY(take_operands(machine, opcode->operands, err));
	return act(machine, opcode->action, err);
}

enum tfev_status tfev_pickle_read(struct tfev_pickles *pickles, struct tfev_str bytes, size_t *position,
                                  struct tfev_pickled **root, struct tfev_error *err)
{
	struct machine machine = {.pickles = pickles, .rest = tfev_str_skip(bytes, *position)};
	enum tfev_status status = TFEV_RESERVE(machine.stack, 1, err);

	while (status == TFEV_OK && !machine.result) {
		status = step(&machine, err);
		if (status == TFEV_OK)
			*position = bytes.size - machine.rest.size;
	}
	*root = machine.result;
	free(machine.stack.items);
	free(machine.memo.items);
	return status == TFEV_NOMEM ? status : tfev_locate(err, status, "byte %zu", *position);
}

void tfev_pickles_free(struct tfev_pickles *pickles)
{
	tfev_arena_free(&pickles->arena);
	free(pickles->persistent.items);
	*pickles = (struct tfev_pickles){0};
}

struct tfev_str tfev_pickled_text(const struct tfev_pickled *object)
{
	bool has_text =
		tfev_pickled_is(object, TFEV_PICKLED_TEXT) || tfev_pickled_is(object, TFEV_PICKLED_GLOBAL);

	return has_text ? object->text : TFEV_STR("");
}

struct tfev_pickled *tfev_pickled_at(const struct tfev_pickled *sequence, size_t index)
{
	return sequence && !sequence->has_keys && index < sequence->items.count ? sequence->items.items[index]
	                                                                        : NULL;
}

struct tfev_pickled *tfev_pickled_find(const struct tfev_pickled *dict, const char *key)
{
	for (size_t i = 0; dict && dict->has_keys && i < dict->items.count; i += 2)
		if (tfev_str_is(tfev_pickled_text(dict->items.items[i]), key))
			return dict->items.items[i + 1];
	return NULL;
}

bool tfev_pickled_count(const struct tfev_pickled *object, uint64_t *count)
{
	if (!tfev_pickled_is(object, TFEV_PICKLED_INTEGER) || object->integer < 0)
		return false;
	*count = (uint64_t)object->integer;
	return true;
}
