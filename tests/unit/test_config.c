#include "tests/unit/scratch.h"

#include "formats/json.h"
#include "gen/config.h"

typedef struct {
    const char *name;
    double fov, intrinsics[2];
    lm_size size;
} camera;

typedef struct {
    lm_distribution pitch, roll;
} pose;

typedef struct {
    camera cameras[3];
    pose pose;
    int frame;
    const char *masks, *label;
} settings;

static const lm_option camera_keys[] = {
    {LM_OPTION("fov", REAL, camera, fov, NULL, ""), .min = 1, .max = 179},
    {LM_OPTION("intrinsics", REALS, camera, intrinsics, NULL, ""), .count = 2},
    {LM_OPTION("size", SIZE, camera, size, "192x256", "")},
    {0},
};
static const lm_option pose_keys[] = {
    {LM_OPTION("pitch", DISTRIBUTION, pose, pitch, "[-20, 20]", ""), .min = -90, .max = 90},
    {LM_OPTION("roll", DISTRIBUTION, pose, roll, "0", "")},
    {0},
};
static const lm_option keys[] = {
    {LM_OPTION("cameras", NAMED, settings, cameras, NULL, ""), .children = camera_keys, .count = 3,
     .stride = sizeof(camera)},
    {LM_OPTION("pose", GROUP, settings, pose, NULL, ""), .children = pose_keys},
    {LM_OPTION("frame", CHOICE, settings, frame, "gravity", ""), .choices = "gravity|world"},
    {LM_OPTION("masks", PATH, settings, masks, NULL, "")},
    {LM_OPTION("label", TEXT, settings, label, NULL, "")},
    {0},
};

/* The linker takes this list in place of the program's. */
const lm_recipe *const lm_recipes[] = {&(lm_recipe){"lighting", "", keys, sizeof(settings)},
                                       &(lm_recipe){"other", "", pose_keys, sizeof(pose)}, NULL};

static const char rig[] = "cameras:\n"
                          "  front: {fov: 70}\n"
                          "  back:\n"
                          "    fov: 120\n"
                          "    size: [64, 48]\n"
                          "pose: {pitch: normal(0, 5), roll: 3}\n";

static lm_config config;

static lm_status parse(const char *text, const char *override) {
    lm_config_free(&config);
    return lm_config_parse(text, "c.yaml", &override, override != NULL, &config, &err);
}

static const settings *parsed(const char *text, const char *override) {
    CHECK_OK(parse(text, override));
    return config.settings;
}

static lm_status load(const char *path, const char *override) {
    lm_config_free(&config);
    return lm_config_load(path, &override, override != NULL, &config, &err);
}

static char *resolved(const char *text) {
    CHECK_OK(parse(text, NULL));
    return json_dumps(config.resolved, LM_JSON_STYLE);
}

static void refuses(const char *text, const char *override, const char *words) {
    CHECK_FAILS(parse(text, override), LM_BAD_USAGE, words);
}

TEST(values_and_defaults_reach_the_structs) {
    const settings *s = parsed(rig, NULL);
    assert_string_equal(s->cameras[0].name, "front");
    assert_string_equal(s->cameras[1].name, "back");
    assert_true(!s->cameras[2].name && !s->masks && s->cameras[0].intrinsics[0] == 0);
    assert_true(s->cameras[0].size.height == 256 && s->cameras[1].size.height == 48);
    assert_true(s->cameras[1].fov == 120 && s->pose.roll.values[0] == 3);
    assert_true(s->pose.pitch.kind == LM_NORMAL && s->pose.pitch.values[1] == 5);
    assert_true(config.shard_samples == 256 && config.compression == LM_ZSTD);
    assert_true(json_is_null(json_object_get(config.resolved, "masks")));

    parsed("recipe: other\npitch: 4\nfields: [a, '*/b']\nextra_fields: c", NULL);
    assert_true(((pose *)config.settings)->pitch.values[0] == 4);
    assert_true(config.fields.count == 2 && config.extra_fields.count == 1);
}

TEST(two_spellings_resolve_alike) {
    LM_AUTO_FREE char *plain = resolved(rig);
    LM_AUTO_FREE char *other = resolved("Pose: {roll: [3, 3], pitch: 'Normal(-0,5.0)'}\n"
                                        "shard-samples: 256\nframe: GRAVITY\nallow_ldr: no\n"
                                        "cameras:\n- {name: front, fov: 7e1}\n"
                                        "- {size: 64x48, fov: '120', name: back}\n");
    assert_string_equal(plain, other);
    assert_non_null(
        strstr(plain, "\"back\": {\"fov\": 120.0, \"intrinsics\": null, \"size\": [64, 48]}"));
}

TEST(resolved_gives_the_same_settings_again) {
    lm_random random = seeded(1);
    for (int i = 0; i < 50; i++) {
        double x = lm_random_uniform(&random, 1, 20), y = exp(lm_random_uniform(&random, -30, 30));
        LM_AUTO_FREE char *text = lm_format(
            "cameras: {z: {fov: %.17g}, 'null': {intrinsics: [%.17g, 1]}}\nlabel: 'null'\n"
            "pose: {pitch: normal(1, %.17g), roll: choice(%.17g, 2)}",
            x, y, x, y);
        LM_AUTO_FREE char *first = resolved(text);
        settings before = *(settings *)config.settings;
        LM_AUTO_FREE char *second = resolved(first);
        const settings *after = config.settings;
        assert_string_equal(first, second);
        assert_true(after->cameras[0].fov == before.cameras[0].fov);
        assert_true(after->cameras[1].intrinsics[0] == before.cameras[1].intrinsics[0]);
        assert_memory_equal(&after->pose, &before.pose, sizeof(pose));
    }
}

TEST(overrides_change_reset_add_and_remove) {
    const settings *s = parsed(rig, "pose.pitch=[-5,5]");
    assert_true(s->pose.pitch.low == -5 && s->pose.roll.low == 3);
    s = parsed(rig, "cameras.back.fov=90");
    assert_true(s->cameras[1].fov == 90 && s->cameras[1].size.width == 64);
    assert_true(parsed(rig, "cameras.back.size=null")->cameras[1].size.width == 192);
    assert_true(parsed(rig, "pose=null")->pose.pitch.kind == LM_UNIFORM);
    assert_true(parsed(rig, "cameras.tele={fov: 30}")->cameras[2].fov == 30);
    assert_string_equal(parsed(rig, "cameras.front=null")->cameras[0].name, "back");
    assert_null(parsed(rig, "cameras=[{name: only}]")->cameras[1].name);

    refuses(rig, "cameras.bak.fov=90",
            "cameras.bak: there is no such entry; the nearest is 'back'");
    refuses(rig, "cameras.bak=null", "the nearest is 'back'");
    refuses(rig, "cameras.back={fov:90}", "put a space after the colon");
    refuses(rig, "pose.roll=x", "--set pose.roll=x: pose.roll: 'x' is not a number");
    refuses(rig, "base=other.yaml", "only a file can have a base");
}

TEST(mistakes_name_the_line_the_key_and_the_remedy) {
    static const char *const cases[][2] = {
        {"frame: world\npose:\n  pich: 1",
         "c.yaml:3: pose.pich: there is no such key; the nearest is 'pitch'"},
        {"\nfov: 70", "c.yaml:2: fov: there is no such key; the nearest is 'cameras.NAME.fov', at"},
        {"pose: {compresion: none}", "the nearest is 'compression', at another level"},
        {"pose.pitch: 1", "the nearest is 'pose.pitch', at another level"},
        {"cameras:\n  a:\n    fov: 200",
         "c.yaml:3: cameras.a.fov: 200 is out of range; give 1 to 179"},
        {"cameras: {a: {fov: 70,5}}", "write a decimal point"},
        {"cameras: {a: {fov: [1, 2]}}", "expected a number, not a list"},
        {"cameras: {a: {size: {w: 1}}}", "expected WIDTHxHEIGHT, not keys"},
        {"cameras: {a: 70}", "cameras.a: expected keys"},
        {"cameras: {fov: 70}", "cameras.fov: expected keys"},
        {"cameras: 2", "expected named entries"},
        {"cameras: [{fov: 70}]", "this item has no name"},
        {"cameras: [{name: a}, {name: a}]", "there is a 'a' already"},
        {"cameras: {a: {}, A: {}}", "differ by more than case"},
        {"cameras: {a/b: {}}", "not a usable name"},
        {"cameras: {a23456789012345678901234567890123: {}}", "not a usable name"},
        {"cameras: {a: {}, b: {}, c: {},\n d: {}}", "c.yaml:2: cameras: 'd' is one too many"},
        {"shard_samples: 1\nshard-samples: 2", "c.yaml:2: shard_samples: given twice"},
        {"fields: [a, [b]]", "an item is null, a list or a map"},
        {"masks: ''", "the value is empty"},
        {"recipe: lightning",
         "c.yaml:1: recipe: there is no recipe 'lightning'; choose from lighting, other"},
        {"base:\nframe: world", "c.yaml:1: base: expected one"},
        {"- a", "expected keys"},
        {"", "expected keys"},
    };
    for (size_t i = 0; i < LM_COUNT(cases); i++)
        refuses(cases[i][0], NULL, cases[i][1]);
}

TEST(a_base_and_its_paths_are_found_beside_the_file) {
    CHECK_OK(lm_folder_create("top/below", &err));
    write_text("top/below/rig.yaml", rig);
    write_text("top/below/masked.yaml", "base: rig.yaml\nmasks: ../png/\n");
    write_text("top/mine.yaml", "base: below/masked.yaml\ncameras: {front: null, back: {fov: 75}}");
    CHECK_OK(load("top/mine.yaml", NULL));
    const settings *s = config.settings;
    assert_true(s->cameras[0].fov == 75 && s->cameras[0].size.width == 64 && !s->cameras[1].name);
    assert_string_equal(s->masks, "top/below/../png/");
    assert_string_equal(json_string_value(json_object_get(config.resolved, "masks")), "png");
    CHECK_OK(load("top/mine.yaml", "masks=here"));
    assert_string_equal(((settings *)config.settings)->masks, "here");

    write_text("top/blank.yaml", "base: mine.yaml\npose:\n#  roll: 1\n");
    CHECK_FAILS(load("top/blank.yaml", NULL), LM_BAD_USAGE, "blank.yaml:2: pose: nothing follows");
    write_text("top/loop.yaml", "base: loop.yaml");
    CHECK_FAILS(load("top/loop.yaml", NULL), LM_BAD_USAGE, "no loop");
    refuses("\nbase: gone.yaml", NULL, "c.yaml:2: base: gone.yaml: there is no such file");
}

TEST(a_recipes_own_error_is_given_its_place) {
    static const char *const cases[][2] = {
        {"cameras.back.size: odd", "c.yaml:5: cameras.back.size: odd"},
        {"cameras.back.intrinsics: odd", "c.yaml:3: cameras.back.intrinsics: odd"},
        {"frame: odd", "--set frame=world: frame: odd"},
        {"label: odd", "c.yaml: label: odd"},
        {"picture.png: odd", "picture.png: odd"},
        {"pose.yaml:3: pose: odd", "pose.yaml:3: pose: odd"},
        {"cameras are odd", "cameras are odd"},
    };
    parsed(rig, "frame=world");
    for (size_t i = 0; i < LM_COUNT(cases); i++) {
        lm_error_set(&err, "%s", cases[i][0]);
        lm_config_locate(&config, &err);
        assert_string_equal(err.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_defaults_reach_the_structs),
        cmocka_unit_test(two_spellings_resolve_alike),
        cmocka_unit_test(resolved_gives_the_same_settings_again),
        cmocka_unit_test(overrides_change_reset_add_and_remove),
        cmocka_unit_test(mistakes_name_the_line_the_key_and_the_remedy),
        cmocka_unit_test(a_base_and_its_paths_are_found_beside_the_file),
        cmocka_unit_test(a_recipes_own_error_is_given_its_place),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
