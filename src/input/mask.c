/* Finds the values in a message, by the words that lead to them or by their shape. */
#include "remguard/input/mask.h"

#include "mask_shapes.h"
#include "remguard/base/text.h"

#define MASK "***"

typedef enum { LITERAL, RAW, PARAMETER, CREDENTIALS } Shape;

/* In `words`, a space stands for any white space, % for a word, and # for a digit or a minus. The value
 * starts at the |, or else after the words. */
typedef struct {
    const char *words;
    Shape shape;
    const char *tail; /* Of a raw value. It must be too rare to turn up in a later value. */
} Lead;

static const Lead leads[] = {
    /* The API server's validation, CEL included */
    {"Invalid value: ", LITERAL, NULL},
    {"Unsupported value: ", LITERAL, NULL},
    {"Duplicate value: ", LITERAL, NULL},
    {"Not found: ", LITERAL, NULL},
    {"must be of type %: |\"", LITERAL, NULL},
    {"failed to allocate IP ", PARAMETER, NULL},
    {"failed to parse int from ", RAW, ": strconv.Atoi: "},
    {"@@ |-#", RAW, NULL},
    /* Patches and server-side apply */
    {"got ", LITERAL, NULL},
    {"got: ", LITERAL, NULL},
    {"map: |map[", RAW, " does not contain declared merge key"},
    {"order in patch list: ", RAW, NULL},
    {"list element types are not identical: ", RAW, NULL},
    {"merging list element:", RAW, NULL},
    {"element type in merging list:", RAW, NULL},
    {"accessor error: ", RAW, " is of the type "},
    /* Go's parsers of numbers, times, addresses and URLs */
    {"parsing |\"", LITERAL, NULL},
    {"parsing time ", LITERAL, NULL},
    {"parse |\"", LITERAL, NULL},
    {"cannot parse |'", RAW, ": quantities must match"},
    {"extra text: ", LITERAL, NULL},
    {"unknown unit ", LITERAL, NULL},
    {"in duration |\"", LITERAL, NULL},
    {"ParseAddr(", LITERAL, NULL},
    {"invalid character |'", LITERAL, NULL},
    {"invalid % |\"", LITERAL, NULL},
    {"invalid %: |\"", LITERAL, NULL},
    {"invalid % % |\"", LITERAL, NULL},
    {"invalid % % % |\"", LITERAL, NULL},
    {"error parsing regexp: ", RAW, NULL},
    /* JSON and YAML */
    {"unmarshal number |#", LITERAL, NULL},
    {"or n, but found ", RAW, NULL},
    {"error found in ", RAW, NULL},
    {"unmarshal !!% `", RAW, "` into "},
    {"decode !!% `", RAW, "` as a !!"},
    {"unknown anchor '", RAW, "' referenced"},
    {"invalid map key: ", RAW, NULL},
    {"unsupported map key of type: ", RAW, NULL},
    {"document separator: ", RAW, NULL},
    /* Excerpts of YAML, and kustomize */
    {"apiVersion: |v% %:", RAW, NULL},
    {"apiVersion: |%/% %:", RAW, NULL},
    {"kind: % metadata: ", RAW, NULL},
    {"stringData: |%: ", RAW, NULL},
    {"with config: `", RAW, "`: unable to parse SM or JSON patch"},
    {"Unexpected kind: ", RAW, NULL},
    {"node contents: ", RAW, NULL},
    {"following resource: ", RAW, NULL},
    {"patch: |\"", LITERAL, NULL},
    /* A values schema: at '/path': 'value' does not match */
    {"': |'", LITERAL, NULL},
    /* Templates */
    {"tpl function execution for ", LITERAL, NULL},
    {"cannot parse template ", RAW, NULL},
    {"can't iterate over ", RAW, NULL},
    {"non-comparable % ", RAW, NULL},
    {"index out of range: ", LITERAL, NULL},
    {"unable to cast ", LITERAL, NULL},
    {"improper constraint: ", RAW, NULL},
    {"error parsing ip: ", RAW, NULL},
    {"alternate dns name: ", RAW, NULL},
    /* A targetPath, where what follows a comma in the value is taken for a key */
    {"': key |\"", LITERAL, NULL},
    {"': key map |\"", LITERAL, NULL},
    {"': negative |#", LITERAL, NULL},
    {"': index of |#", LITERAL, NULL},
    {"end of array index: ", LITERAL, NULL},
    /* URLs */
    {"://", CREDENTIALS, NULL},
    {"password=", PARAMETER, NULL},
    {"secret=", PARAMETER, NULL},
    {"token=", PARAMETER, NULL},
    {"Token=", PARAMETER, NULL},
    {"sig=", PARAMETER, NULL},
    {"Signature=", PARAMETER, NULL},
};

/* These stand where a value could, and are the reason itself. */
static const char *const harmless[] = {
    "\"\"",
    "null",
    "nil",
    "string",
    "integer",
    "number",
    "boolean",
    "object",
    "array",
    "bool",
    "int",
    "int64",
    "float64",
    "\"null\"",
    "\"string\"",
    "\"integer\"",
    "\"number\"",
    "\"boolean\"",
    "\"object\"",
    "\"array\"",
    "\"map\"",
    "'allOf'",
    "'anyOf'",
    "'oneOf'",
    "'not'",
    "'enum'",
    "'const'",
    "ScalarNode",
    "MappingNode",
    "SequenceNode",
    "interface {}",
    "[]interface {}",
    "map[string]interface {}",
    "[]string",
};

static bool is_harmless(const char *value)
{
    EACH_ROW (word, harmless) {
        const char *rest = after(value, *word);
        if (rest && (!*rest || strchr(BLANKS ",:;]", *rest)))
            return true;
    }
    return false;
}

/* How many bytes of the text one byte of a lead's words stands for. */
static size_t match_one(const char *text, char wanted)
{
    size_t length = 0;
    switch (wanted) {
    case ' ':
        return strspn(text, BLANKS);
    case '#':
        return *text == '-' || (*text >= '0' && *text <= '9');
    case '%':
        while (is_letter_or_digit(text[length]) || (text[length] && strchr("._-", text[length])))
            length++;
        return length;
    default:
        return *text == wanted;
    }
}

/* Where the value starts, or NULL if the text has other words. */
static const char *match(const char *text, const char *words)
{
    const char *value = NULL;
    for (; *words; words++) {
        if (*words == '|') {
            value = text;
            continue;
        }
        size_t length = match_one(text, *words);
        if (length == 0)
            return NULL;
        text += length;
    }
    return value ? value : text;
}

static TextRange span_after_lead(const char *text)
{
    EACH_ROW (lead, leads) {
        const char *start = *text == *lead->words ? match(text, lead->words) : NULL;
        if (!start)
            continue;
        switch (lead->shape) {
        case LITERAL:
            return is_harmless(start) ? (TextRange){0} : range_of_literal(start);
        case RAW:
            return range_of_raw(start, lead->tail);
        case PARAMETER:
            return range_of_parameter(start);
        case CREDENTIALS:
            return range_of_credentials(start);
        }
    }
    return (TextRange){0};
}

static bool is_empty(TextRange range)
{
    return range.start == range.end;
}

/* The first value from `text` on. A reason may repeat the value that was `refused`, in words of its own. */
static TextRange next_value(const char *message, const char *text, TextRange refused)
{
    for (; *text; text++) {
        char before = *(text > message ? text - 1 : " ");
        if (*text == ' ' || (is_letter_or_digit(before) && is_letter_or_digit(*text)))
            continue;
        /* The next object's error starts here, and its name may be the same text. */
        if (*text == '\n' || after(text, "&& ") || after(text, "* "))
            refused = (TextRange){0};
        TextRange value = span_after_lead(text);
        if (is_empty(value))
            value = range_of_object(text, before);
        if (is_empty(value) && !is_empty(refused) && strchr(" \"'`([=", before))
            value = range_of_repeat(text, refused);
        if (!is_empty(value))
            return value;
    }
    return (TextRange){0};
}

/* Whether it follows "Invalid value: " or the like. */
static bool is_refused(const char *message, TextRange value)
{
    const size_t length = strlen("value: ");
    return (size_t)(value.start - message) >= length && after(value.start - length, "value: ");
}

static const char *mask_once(Arena *arena, const char *message)
{
    Buffer masked = {0};
    const char *rest = message;
    TextRange refused = {0};
    for (TextRange value; !is_empty(value = next_value(message, rest, refused)); rest = value.end) {
        buffer_add(&masked, rest, (size_t)(value.start - rest));
        if (value.start > rest || rest == message) /* Values that touch share a mask. */
            buffer_add(&masked, MASK, strlen(MASK));
        if (is_refused(message, value))
            refused = value;
    }
    if (rest == message)
        return message;
    buffer_add(&masked, rest, strlen(rest));
    return buffer_finish(&masked, arena);
}

const char *mask_values(Arena *arena, const char *message)
{
    /* Every wording with a value has one of these, and most messages of success have none. */
    size_t plain = strcspn(message, ":=[{\"");
    if (!message[plain])
        return message;
    const char *masked = mask_once(arena, message);
    if (masked == message || equal(mask_once(arena, masked), masked))
        return masked;
    /* A second reading finds more, so shapes overlap and no value's end can be trusted. Only the plain
     * start is kept, which the test above lets through from then on. */
    size_t before_value = (size_t)(next_value(message, message, (TextRange){0}).start - message);
    return arena_format(arena, "%s" MASK, arena_slice(arena, message, LESSER(plain, before_value)));
}
