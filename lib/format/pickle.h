/* Reads a Python pickle as inert data. Nothing is imported, called or run: a name stays a name, and a call
 * becomes an object that records what would have been called, and with what.
 *
 * The result is a graph. An object may be reached in many ways, and may contain itself. */
#ifndef TFEV_FORMAT_PICKLE_H
#define TFEV_FORMAT_PICKLE_H

#include "base/arena.h"
#include "base/vec.h"

enum tfev_pickled_type {
	TFEV_PICKLED_OTHER,    /* None, a float, or an integer of more than 64 bits. */
	TFEV_PICKLED_INTEGER,  /* Also True and False. */
	TFEV_PICKLED_TEXT,     /* A string, or bytes. */
	TFEV_PICKLED_GLOBAL,   /* The name of a class or a function, as "module.name". */
	TFEV_PICKLED_SEQUENCE, /* A tuple, a list or a set. */
	TFEV_PICKLED_DICT,
	TFEV_PICKLED_CALL,       /* The result of a function, or an instance of a class. */
	TFEV_PICKLED_PERSISTENT, /* Stands for something outside the pickle, which `arguments` identifies. */
};

struct tfev_pickled {
	enum tfev_pickled_type type;
	bool has_keys; /* The items are keys and values in turn. */
	uint8_t marks; /* Free for the caller's use, such as to notice a cycle. */

	/* The content of a sequence or a dict, and of a call whose class derives from one. A tensor takes several
	 * objects, so the counts are narrow; TFEV_MAX_PICKLED_OBJECTS bounds them. */
	struct {
		struct tfev_pickled **items;
		uint32_t count, capacity;
	} items;

	union {
		int64_t integer;
		struct tfev_str text;
		struct {
			struct tfev_pickled *callee, *arguments;
			struct tfev_pickled *state; /* Usually a dict of the instance's attributes. May be NULL. */
		};
	};
};

/* Owns the objects of any number of pickles. Zeroed, it is empty. */
struct tfev_pickles {
	struct tfev_arena arena;
	TFEV_VEC(struct tfev_pickled *) persistent; /* Every object of the type TFEV_PICKLED_PERSISTENT. */
	size_t object_count;
};

/* Reads the pickle that starts at bytes[*position], and moves *position past it. Text is borrowed from
 * `bytes`. Gives TFEV_TRUNCATED if they end too soon. A failure has the byte, but not the file. */
TFEV_MUST_USE enum tfev_status tfev_pickle_read(struct tfev_pickles *pickles, struct tfev_str bytes,
                                                size_t *position, struct tfev_pickled **root,
                                                struct tfev_error *err);

void tfev_pickles_free(struct tfev_pickles *pickles);

/* The functions below accept NULL and objects of any type, so that they can be chained. */

static inline bool tfev_pickled_is(const struct tfev_pickled *object, enum tfev_pickled_type type)
{
	return object && object->type == type;
}

/* The text of a string or the name of a global; otherwise empty. */
struct tfev_str tfev_pickled_text(const struct tfev_pickled *object);

/* An item of a sequence, and a dict's value for a string; or NULL. */
struct tfev_pickled *tfev_pickled_at(const struct tfev_pickled *sequence, size_t index);
struct tfev_pickled *tfev_pickled_find(const struct tfev_pickled *dict, const char *key);

/* Whether the object is an integer of 0 or more, and then its value. */
TFEV_MUST_USE bool tfev_pickled_count(const struct tfev_pickled *object, uint64_t *count);

#endif
