#include "splits/scenes_find.h"

lm_status lm_scenes_find(const lm_source *sources, const lm_scene_search *search, lm_scenes *scenes,
                         lm_error *err) {
    (void)search, (void)err;
    for (int i = 0; i < scenes->count; i++)
        for (int k = 0; k < i; k++)
            if (lm_hash_equal(sources[i].hash, sources[k].hash))
                lm_scenes_join(scenes, (lm_join){k, i, LM_JOIN_COPY});
    return LM_OK;
}
