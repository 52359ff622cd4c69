/* The records of a .wandb file, which is a LevelDB log after a header of 7 bytes.
 *
 * The file is cut into blocks of 32 KiB, and a record into chunks that each lie within one block:
 *
 *     uint32 CRC-32 of the type and the payload, uint16 size, uint8 type, `size` bytes of payload
 *
 * After damage, reading goes on at the next block. */
#ifndef TFEV_TRACKER_WANDB_FILE_H
#define TFEV_TRACKER_WANDB_FILE_H

#include "record/reader.h"

#define TFEV_WANDB_SIGNATURE ":W&B\xE1\xBE"

/* Start it zeroed but for the first two members. The stream is borrowed. */
struct tfev_wandb_file {
	struct tfev_stream *stream;

	/* Unless NULL, the records for which it returns false may be passed over, unchecked. */
	bool (*is_wanted)(struct tfev_str record);

	uint64_t record_begin;     /* Where the last record began. */
	uint64_t position;         /* Where the next chunk should begin. */
	struct tfev_damage damage; /* After TFEV_CORRUPT or TFEV_TRUNCATED. */

	/* Private. */
	struct tfev_buf window;
	uint64_t window_offset;
	uint64_t first_block; /* The offset from which blocks are counted. */
	struct tfev_buf joined;
	bool has_ended;
	bool is_broken; /* It ended early, in compressed data that is cut or corrupt. */
};

/* TFEV_OK         *record is valid until the next call.
 * TFEV_END        The file is used up.
 * TFEV_CORRUPT    file->damage was skipped; call again. err is untouched.
 * TFEV_TRUNCATED  The same, for an unfinished last record.
 * After any other status, only free. */
TFEV_MUST_USE enum tfev_status tfev_wandb_file_next(struct tfev_wandb_file *file, struct tfev_str *record,
                                                    struct tfev_error *err);

void tfev_wandb_file_free(struct tfev_wandb_file *file);

#endif
