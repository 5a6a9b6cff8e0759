/* Crops a view, fits lights and makes a corpus: example PANORAMA FOLDER */
#include <lightmill.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    lightmill_image panorama = {0}, view = {0};
    lightmill_lighting lighting;
    lightmill_camera camera = {.width = 192, .height = 256, .fov = 70, .yaw = 30};
    lightmill_job job = {.config = "dual-camera",
                         .panoramas = (const char *[]){argv[1], NULL},
                         .out = argv[2],
                         .samples = 10};
    bool failed = lightmill_image_read(argv[1], &panorama) ||
                  lightmill_crop(&panorama, &camera, &view) ||
                  lightmill_image_write("view.pfm", &view) ||
                  lightmill_lights(&panorama, 5, &lighting) || lightmill_generate(&job);
    if (failed)
        fprintf(stderr, "%s\n", lightmill_error());
    else
        printf("%d lights\n", lighting.count);
    lightmill_image_free(&panorama);
    lightmill_image_free(&view);
    return failed;
}
