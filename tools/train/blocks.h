/* Lists of blocks, and their files: one block of hex a line. */
#ifndef TRAIN_BLOCKS_H
#define TRAIN_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct block {
    uint8_t *code;
    size_t size;
} block;

/* Start with all zeros. */
typedef struct block_list {
    block *blocks;
    size_t count, capacity;
} block_list;

/* Copies the code. */
void blocks_add(block_list *list, const uint8_t *code, size_t size);
/* Keeps the first of each block, in order. */
void blocks_drop_repeats(block_list *list);
/* Shuffles the list, and drops all but `count` blocks. */
void blocks_sample(block_list *list, size_t count, uint64_t *random);
/* Adds a file's blocks; "-" means standard input. A line that is not hex is reported, and keeps
 * its place as an empty block. Returns false after reporting an unreadable file. */
bool blocks_read(block_list *list, const char *path);
/* Writes the whole file or nothing; NULL means standard output. Reports a failure. */
bool blocks_write(const block_list *list, const char *path);
void blocks_free(block_list *list);

/* Hex, with no line ending. */
void block_print(FILE *out, const uint8_t *code, size_t size);

#endif
