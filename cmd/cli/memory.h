/* A setting of the process's allocator. */
#ifndef TFEV_CMD_CLI_MEMORY_H
#define TFEV_CMD_CLI_MEMORY_H

/* For a command that allocates and frees the same buffers for each run or picture. Otherwise glibc gives them
 * back to the system each time, and faults them in again. It costs up to 8 MiB. */
void cli_keep_freed_memory(void);

#endif
