/* A remark's arguments, which read as a sentence when joined. Each one's YAML starts with the quote
 * that closes the one before it. */
#include "message.h"

#include "allocate.h"
#include "plain_yaml.h"

void message_begin(struct message *message, const char *name, struct place place)
{
    message->remark = (struct remark){
        .name = name, .place = place, .arguments = message->arguments, .shown = SIZE_MAX};
    message->yaml = message->yaml_end = message->usual_yaml;
    message->yaml_limit = message->yaml + sizeof message->usual_yaml;
    message->needs_escaping = false;
}

void message_hide_rest(struct message *message)
{
    if (message->remark.count < message->remark.shown)
        message->remark.shown = message->remark.count;
}

static void free_yaml(const struct message *message)
{
    if (message->yaml != message->usual_yaml)
        free(message->yaml);
}

char *message_grow(struct message *message, size_t room)
{
    size_t used = (size_t)(message->yaml_end - message->yaml);
    size_t capacity = used + room + USUAL_YAML_SIZE;
    char *larger = memcpy(allocated(malloc(capacity)), message->yaml, used);
    free_yaml(message);
    message->yaml = larger;
    message->yaml_limit = larger + capacity;
    return message->yaml_end = larger + used;
}

void message_quote(struct message *message, char *end, struct text value)
{
    message->yaml_end = mempcpy(end, value.start, value.size);
    message->needs_escaping |= !plain_yaml_quotes(end, message->yaml_end);
}

void message_send(struct message *message, LLVMValueRef function, unsigned outputs)
{
    const char *start = message->yaml + 1;
    const char *end = stpcpy(message->yaml_end, "'\n...\n");
    if (!message->needs_escaping)
        message->remark.yaml = (struct text){start, (size_t)(end - start)};
    glue_emit_remark(function, message->remark, outputs);
    free_yaml(message);
}
