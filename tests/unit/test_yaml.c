#include "tests/unit/check.h"

#include <stdio.h>

#include "core/memory.h"
#include "formats/yaml.h"

static void describe(const lm_yaml_node *node, FILE *out) {
    if (node->text) {
        fputs(node->kind == LM_YAML_NULL ? "~" : node->text, out);
        return;
    }
    fputc(node->kind == LM_YAML_MAP ? '{' : '[', out);
    for (const lm_yaml_node *child = node->first; child; child = child->next) {
        if (node->kind == LM_YAML_MAP)
            fprintf(out, "%s@%d=", child->key, child->line);
        describe(child, out);
        fputs(child->next ? ";" : "", out);
    }
    fputc(node->kind == LM_YAML_MAP ? '}' : ']', out);
}

/* `expected` is the tree, with key@line=value for each entry. */
static void check_tree(const lm_yaml_node *root, const char *expected) {
    char text[512];
    FILE *out = fmemopen(text, sizeof text, "w");
    describe(root, out);
    fclose(out);
    assert_string_equal(text, expected);
}

static void reads_bytes(const char *bytes, size_t size, const char *expected) {
    LM_AUTO(lm_yaml) yaml = {0};
    lm_yaml_node *root;
    CHECK_OK(lm_yaml_parse(&yaml, bytes, size, "f", &root, &err));
    check_tree(root, expected);
}

static void reads(const char *text, const char *expected) {
    reads_bytes(text, strlen(text), expected);
}

static void refuses(const char *text, const char *words) {
    LM_AUTO(lm_yaml) yaml = {0};
    lm_yaml_node *root;
    CHECK_FAILS(lm_yaml_parse(&yaml, text, strlen(text), "f", &root, &err), LM_BAD_USAGE, words);
}

TEST(a_tree_keeps_order_and_the_lines_of_keys) {
    reads("# note\nb:\n  - 1\n  - x y\n\na: {c: 'null', d: null, e:\n  ~}\nf:\n",
          "{b@2=[1;x y];a@6={c@6=null;d@6=~;e@6=~};f@8=~}");
    reads("# nothing\n", "~");
}

TEST(encodings_and_line_ends_make_no_difference) {
    const char *expected = "{a@1=1;b@2=\xc3\xa9}";
    reads("\xef\xbb\xbf"
          "a: 1\r\nb: \xc3\xa9\r\n",
          expected);
    reads_bytes("\xff\xfe"
                "a\0:\0 \0"
                "1\0\n\0b\0:\0 \0\xe9\0",
                20, expected);
    refuses("a: 1\nb: caf\xe9 noir\n", "f:2: invalid trailing UTF-8 octet; save it as UTF-8");
}

TEST(aliases_copy_and_written_keys_beat_merged_ones) {
    reads("a: &x [1]\nb: *x", "{a@1=[1];b@2=[1]}");
    reads("- &x {p: 1, q: 1}\n- &y {q: 2, r: 2}\n- {<<: [*x, *y], p: 3}",
          "[{p@1=1;q@1=1};{q@2=2;r@2=2};{q@1=1;r@2=2;p@3=3}]");
    refuses("a: {<<: 5}", "f:1: << takes a map");
    refuses("a: &x [*x]", "no value that ends before *x");
}

TEST(a_call_in_a_flow_map_stays_whole) {
    reads("{a: normal(0,5), b: choice(1, 1, 1, 2), c}",
          "{a@1=normal(0, 5);b@1=choice(1, 1, 1, 2);c@1=~}");
}

TEST(faults_name_their_line_and_cause) {
    refuses("a: 1\nb: 2\na: 3", "f:3: 'a' is given twice");
    refuses("a:\n\tb: 1", "f:2: YAML allows no tab");
    refuses("a:\n  b: 1\n\tc: 1", "f:3: YAML allows no tab");
    refuses("a: 1\n---\nb: 2", "f:2: a second document");
    refuses("a: [1, 2\nb: 3", "from line 1");
    refuses("a: [*/image]", "in quotes");
    refuses("a: !include b", "the tag !include");
    refuses("a: \"x\\0y\"", "zero byte");
    refuses("```yaml\na: 1\n```", "f:1: a ` cannot start");
    refuses("a: 1\nb:\n\u00a0 c: 2", "f:3: '\u00a0 c' holds a no-break space");
    refuses("[a]: 1", "where a key should");
}

TEST(limits_hold_for_what_aliases_expand_to) {
    char text[4096] = "- &a0 [x, x]\n";
    for (int i = 1; i < 25; i++)
        sprintf(text + strlen(text), "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
    refuses(text, "more than 10000 values");
    sprintf(text, "- &a0 x\n");
    for (int i = 1; i < 40; i++)
        sprintf(text + strlen(text), "- &a%d [*a%d]\n", i, i - 1);
    refuses(text, "nested more than 32 deep");
}

TEST(size_and_nesting_are_limited) {
    static char text[LM_YAML_MAX_BYTES + 2];
    refuses(memset(text, '[', LM_YAML_MAX_BYTES), "nested more than 32 deep");
    refuses(memset(text, 'x', LM_YAML_MAX_BYTES), "longer than 4096 bytes");
    refuses(memset(text, '\n', LM_YAML_MAX_BYTES + 1), "longer than 1048576 bytes");
}

TEST(an_assignment_is_a_nest_of_maps) {
    LM_AUTO(lm_yaml) yaml = {0};
    lm_yaml_node *root;
    CHECK_OK(lm_yaml_parse_assignment(&yaml, "a.b = {c: [-5,x=y]}", "s", &root, &err));
    check_tree(root, "{a@0={b@0={c@0=[-5;x=y]}}}");
    assert_true(root->first->implied && !root->first->first->implied);
    const char *bad[] = {"a", "a=", "a= ", "=1"};
    for (size_t i = 0; i < LM_COUNT(bad); i++)
        CHECK_FAILS(lm_yaml_parse_assignment(&yaml, bad[i], "s", &root, &err), LM_BAD_USAGE,
                    "s: write KEY=VALUE");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_keeps_order_and_the_lines_of_keys),
        cmocka_unit_test(encodings_and_line_ends_make_no_difference),
        cmocka_unit_test(aliases_copy_and_written_keys_beat_merged_ones),
        cmocka_unit_test(a_call_in_a_flow_map_stays_whole),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(limits_hold_for_what_aliases_expand_to),
        cmocka_unit_test(size_and_nesting_are_limited),
        cmocka_unit_test(an_assignment_is_a_nest_of_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
