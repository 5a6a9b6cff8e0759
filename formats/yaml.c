/* Builds the tree from libyaml's events, which lets every limit apply before memory is spent. */
#include "formats/yaml.h"

#include <string.h>
#include <yaml.h>

#include "core/letters.h"

typedef struct anchor {
    const char *name;
    lm_yaml_node value;
    struct anchor *earlier;
} anchor;

typedef struct {
    lm_yaml *yaml;
    const char *bytes;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    lm_yaml_node place; /* of the event */
    bool numbered;
    int values;
    anchor *anchors;
    lm_error *err;
} reader;

#define REFUSE(r, ...) LM_FAIL_AT(&(r)->place, (r)->err, __VA_ARGS__)
#define QUOTE_PATTERNS "put a pattern that starts with * in quotes"

static void move_to(reader *r, size_t line) {
    r->place.line = r->numbered ? (int)line + 1 : 0;
}

static lm_status refuse_syntax(reader *r) {
    const yaml_parser_t *parser = &r->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return LM_FAIL_MEMORY(r->err);
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t i = 0; i < parser->problem_offset && i < r->size; i++)
            line += r->bytes[i] == '\n';
        move_to(r, line);
        return REFUSE(r, "%s; save it as UTF-8 text", parser->problem);
    }
    move_to(r, parser->problem_mark.line);
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return REFUSE(r, "YAML allows no tab here; indent with spaces");
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '`')
        return REFUSE(r, "a ` cannot start a value; remove any Markdown fence around the YAML");
    if (parser->context && strstr(parser->context, "alias"))
        return REFUSE(r, "not valid YAML: %s; " QUOTE_PATTERNS, parser->problem);
    const char *remedy = "check the indentation, brackets and quotes";
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return REFUSE(r, "not valid YAML: %s %s from line %zu; %s", parser->problem,
                      parser->context, parser->context_mark.line + 1, remedy);
    return REFUSE(r, "not valid YAML: %s; %s", parser->problem, remedy);
}

static lm_status advance(reader *r) {
    yaml_event_delete(&r->event);
    if (!yaml_parser_parse(&r->parser, &r->event))
        return refuse_syntax(r);
    move_to(r, r->event.start_mark.line);
    return LM_OK;
}

static lm_status add_node(reader *r, const lm_yaml_node *model, int depth, lm_yaml_node **node) {
    if (depth > LM_YAML_MAX_DEPTH)
        return REFUSE(r, "nested more than %d deep; flatten it", LM_YAML_MAX_DEPTH);
    if (++r->values > LM_YAML_MAX_VALUES)
        return REFUSE(r, "more than %d values, with aliases expanded; shorten it",
                      LM_YAML_MAX_VALUES);
    if (!(*node = lm_yaml_alloc(r->yaml, sizeof **node)))
        return LM_FAIL_MEMORY(r->err);
    **node = *model;
    (*node)->first = (*node)->next = NULL;
    return LM_OK;
}

static lm_status copy(reader *r, const lm_yaml_node *model, int depth, lm_yaml_node **node) {
    LM_TRY(add_node(r, model, depth, node));
    lm_yaml_node **link = &(*node)->first;
    for (const lm_yaml_node *child = model->first; child; child = child->next) {
        LM_TRY(copy(r, child, depth + 1, link));
        link = &(*link)->next;
    }
    return LM_OK;
}

/* An anchor is known only once its value has ended, so nothing can contain itself. */
static lm_status read_alias(reader *r, int depth, lm_yaml_node **node) {
    const char *name = (const char *)r->event.data.alias.anchor;
    for (const anchor *known = r->anchors; known; known = known->earlier)
        if (strcmp(known->name, name) == 0) {
            LM_TRY(copy(r, &known->value, depth, node));
            return advance(r);
        }
    return REFUSE(r, "no value that ends before *%s is marked &%s; mark one, or " QUOTE_PATTERNS,
                  name, name);
}

static lm_status read_scalar(reader *r, lm_yaml_node *node) {
    const char *text = (const char *)r->event.data.scalar.value;
    if (r->event.data.scalar.length > LM_YAML_MAX_SCALAR)
        return REFUSE(r, "a value is longer than %d bytes; shorten it", LM_YAML_MAX_SCALAR);
    if (strlen(text) != r->event.data.scalar.length)
        return REFUSE(r, "a value holds a zero byte; remove it");
    /* Text pasted from a page has these, and they look like the spaces that YAML needs. */
    if (r->event.data.scalar.plain_implicit && strstr(text, "\u00a0"))
        return REFUSE(r, "'%.60s' holds a no-break space; retype it with plain spaces", text);
    bool null = r->event.data.scalar.plain_implicit &&
                (!*text || strcmp(text, "~") == 0 || lm_case_order(text, "null") == 0);
    node->kind = null ? LM_YAML_NULL : LM_YAML_SCALAR;
    node->text = lm_yaml_format(r->yaml, "%s", text);
    return node->text ? LM_OK : LM_FAIL_MEMORY(r->err);
}

static lm_status read_value(reader *r, int depth, lm_yaml_node **node);

static lm_status read_list(reader *r, int depth, lm_yaml_node *list) {
    list->kind = LM_YAML_LIST;
    LM_TRY(advance(r));
    for (lm_yaml_node **link = &list->first; r->event.type != YAML_SEQUENCE_END_EVENT;
         link = &(*link)->next)
        LM_TRY(read_value(r, depth + 1, link));
    return LM_OK;
}

/* Puts the entries of the maps under `<<` in its place, unless `map` already has their keys. */
static lm_status expand_merge_key(reader *r, lm_yaml_node *map) {
    lm_yaml_node **link = lm_yaml_link(map, "<<"), *merge = *link;
    if (!merge)
        return LM_OK;
    *link = merge->next;
    bool many = merge->kind == LM_YAML_LIST;
    for (const lm_yaml_node *from = many ? merge->first : merge; from;
         from = many ? from->next : NULL) {
        if (from->kind != LM_YAML_MAP)
            return LM_FAIL_AT(merge, r->err, "<< takes a map or a list of maps, as <<: *name");
        for (const lm_yaml_node *entry = from->first; entry; entry = entry->next)
            if (!*lm_yaml_link(map, entry->key)) {
                lm_yaml_node *rest = *link;
                LM_TRY(copy(r, entry, 0, link));
                link = &(*link)->next;
                *link = rest;
            }
    }
    return LM_OK;
}

/* To YAML, {key: f(1, 2)} holds "f(1", and then a key "2)" with no value. */
static bool continues_call(const lm_yaml_node *last, const lm_yaml_node *value) {
    return last->kind == LM_YAML_SCALAR && strchr(last->text, '(') && !strchr(last->text, ')') &&
           strlen(last->text) < LM_YAML_MAX_SCALAR && value->kind == LM_YAML_NULL && !*value->text;
}

static lm_status read_map(reader *r, int depth, lm_yaml_node *map) {
    bool flow = r->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    map->kind = LM_YAML_MAP;
    LM_TRY(advance(r));
    for (lm_yaml_node *last = NULL, *key, *value; r->event.type != YAML_MAPPING_END_EVENT;) {
        LM_TRY(read_value(r, depth + 1, &key));
        if (!key->text)
            return LM_FAIL_AT(key, r->err, "a list or map stands where a key should; write a word");
        LM_TRY(read_value(r, depth + 1, &value));
        if (flow && last && continues_call(last, value)) {
            if (!(last->text = lm_yaml_format(r->yaml, "%s, %s", last->text, key->text)))
                return LM_FAIL_MEMORY(r->err);
            continue;
        }
        lm_yaml_node **link = lm_yaml_link(map, key->text);
        if (*link)
            return LM_FAIL_AT(key, r->err, "'%s' is given twice; keep one", key->text);
        value->key = key->text;
        value->line = key->line;
        last = *link = value;
    }
    return expand_merge_key(r, map);
}

/* Reads the value that starts at the current event, and steps past it. */
static lm_status read_value(reader *r, int depth, lm_yaml_node **node) {
    yaml_event_type_t type = r->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(r, depth, node);
    /* The events of scalars, lists and maps all start with these two members. */
    const char *name = (const char *)r->event.data.scalar.anchor;
    const char *tag = (const char *)r->event.data.scalar.tag;
    if (tag && tag[0] == '!' && tag[1])
        return REFUSE(r, "the tag %s means nothing here; write the value itself", tag);
    anchor *marked = name ? lm_yaml_alloc(r->yaml, sizeof *marked) : NULL;
    if (name && !(marked && (marked->name = lm_yaml_format(r->yaml, "%s", name))))
        return LM_FAIL_MEMORY(r->err);

    LM_TRY(add_node(r, &r->place, depth, node));
    LM_TRY(type == YAML_SCALAR_EVENT           ? read_scalar(r, *node)
           : type == YAML_SEQUENCE_START_EVENT ? read_list(r, depth, *node)
                                               : read_map(r, depth, *node));
    if (marked) {
        marked->value = **node;
        marked->earlier = r->anchors;
        r->anchors = marked;
    }
    return advance(r);
}

static lm_status read_document(reader *r, lm_yaml_node **root) {
    LM_TRY(advance(r));
    LM_TRY(advance(r));
    if (r->event.type == YAML_STREAM_END_EVENT) {
        LM_TRY(add_node(r, &r->place, 0, root));
        (*root)->text = "";
        return LM_OK;
    }
    LM_TRY(advance(r));
    LM_TRY(read_value(r, 0, root));
    LM_TRY(advance(r));
    if (r->event.type != YAML_STREAM_END_EVENT)
        return REFUSE(r, "a second document starts here; keep one document a file");
    return LM_OK;
}

static lm_status parse(reader *r, const char *source, lm_yaml_node **root) {
    if (!(r->place.source = lm_yaml_format(r->yaml, "%s", source)))
        return LM_FAIL_MEMORY(r->err);
    if (r->size > LM_YAML_MAX_BYTES)
        return REFUSE(r, "longer than %d bytes; shorten it", LM_YAML_MAX_BYTES);
    if (!yaml_parser_initialize(&r->parser))
        return LM_FAIL_MEMORY(r->err);
    yaml_parser_set_input_string(&r->parser, (const unsigned char *)r->bytes, r->size);
    lm_status status = read_document(r, root);
    yaml_event_delete(&r->event);
    yaml_parser_delete(&r->parser);
    return status;
}

lm_status lm_yaml_parse(lm_yaml *yaml, const void *bytes, size_t size, const char *source,
                        lm_yaml_node **root, lm_error *err) {
    return parse(&(reader){yaml, bytes, size, .numbered = true, .err = err}, source, root);
}

lm_status lm_yaml_parse_assignment(lm_yaml *yaml, const char *assignment, const char *source,
                                   lm_yaml_node **root, lm_error *err) {
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment || !equals[1 + strspn(equals + 1, " ")])
        return LM_FAIL(err, LM_BAD_USAGE, "%s: write KEY=VALUE, with neither left out", source);
    reader r = {yaml, equals + 1, strlen(equals + 1), .err = err};
    LM_TRY(parse(&r, source, root));
    while (equals > assignment && equals[-1] == ' ')
        equals--;
    char *path = lm_yaml_format(yaml, "%.*s", (int)(equals - assignment), assignment);
    if (!path)
        return LM_FAIL_MEMORY(err);
    for (int depth = 1;; depth++) {
        lm_yaml_node *value = *root;
        LM_TRY(add_node(&r, &r.place, depth, root));
        (*root)->kind = LM_YAML_MAP;
        (*root)->implied = true;
        (*root)->first = value;
        char *dot = strrchr(path, '.');
        value->key = dot ? dot + 1 : path;
        if (!dot)
            return LM_OK;
        *dot = '\0';
    }
}
