/* What the tracer tells `blockcost run`.
 *
 * Each process has a socket of ordered packets, which it keeps across exec, and a ring of chunks in
 * shared memory. It fills the chunks in turn and announces each; the reader answers with one byte
 * when it has done with it. A packet that is no trace_message is text from Valgrind's core. */
#ifndef TRACER_PROTOCOL_H
#define TRACER_PROTOCOL_H

#include <stdint.h>

#define TRACE_SOCKET_OPTION "--trace-socket"

enum {
    TRACE_CHUNK_WORDS = 1 << 15,
    TRACE_CHUNKS = 16,
    TRACE_RING_BYTES = TRACE_CHUNKS * TRACE_CHUNK_WORDS * sizeof(uint64_t),
    TRACE_MOST_INSTRUCTIONS = 60, /* in a sequence */
    TRACE_MOST_ACCESSES = 8,      /* by an instruction */
    TRACE_LONGEST_INSTRUCTION = 15,
};

typedef enum trace_notice {
    TRACE_START,       /* a program starts; carries its ring */
    TRACE_FORK,        /* carries the child's ring and socket */
    TRACE_CHUNK,       /* the value is the number of words filled */
    TRACE_EXEC,        /* the program is about to be replaced; 0 takes that back */
    TRACE_EXIT,        /* all of the trace has been sent */
    TRACE_FATAL_SIGNAL /* follows TRACE_EXIT; the value is the signal */
} trace_notice;

typedef struct trace_message {
    uint16_t zero; /* tells it from text */
    uint16_t notice;
    uint32_t value;
} trace_message;

/* A chunk holds whole records. One that starts with a word of TRACE_FIRST_SEQUENCE or more is a
 * pass through the sequence of that number, and the addresses of its data follow. Any other starts
 * with its kind, and then the number of words that follow. */
typedef enum trace_record {
    TRACE_MAPPING,     /* a trace_mapping, in which the sequences defined next lie */
    TRACE_SEQUENCE,    /* a trace_sequence, which takes the next number */
    TRACE_THREAD,      /* the thread that runs from here on, numbered from 0 as they are made */
    TRACE_THREAD_EXIT, /* its number */
    TRACE_SYSTEM_CALL,
    TRACE_PAGES,     /* a trace_pages */
    TRACE_UNDECODED, /* a trace_undecoded, which the program tried to run */
    TRACE_FIRST_SEQUENCE,
} trace_record;

typedef struct trace_mapping {
    uint64_t bias; /* an address less this is an offset in the file */
    char path[];   /* "" if the code is in no file */
} trace_mapping;

/* Instructions that run one after another. Only the last may jump. */
typedef struct trace_sequence {
    uint64_t address;
    uint16_t count, size; /* in instructions and in bytes */
    /* The number of addresses that a pass gives for each instruction, then each one's length, then
     * the code. */
    uint8_t data[];
} trace_sequence;

typedef enum trace_content {
    TRACE_EMPTY,   /* or to be copied when it is written */
    TRACE_OF_FILE, /* and only to be read */
    TRACE_FILLED,  /* by the kernel */
} trace_content;

/* Memory that the kernel has mapped, filled or taken back. */
typedef struct trace_pages {
    uint64_t start, size;
    uint64_t content; /* a trace_content */
} trace_pages;

typedef struct trace_undecoded {
    uint64_t address;
    uint8_t size, bytes[TRACE_LONGEST_INSTRUCTION];
} trace_undecoded;

#endif
