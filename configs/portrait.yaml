# Light-stage subjects, relit by a panorama and laid over it, with true and coarse mattes.
# Needs --subjects: capture folders, packs, or `builtin`.
recipe: portrait

camera:
  size: 512x512
  fov: [45, 80]           # degrees of background
  magnification: 2        # the lens widens so that a small panorama is not enlarged more than this
  zoom: [0.8, 1.3]        # the subject's size
  shift_x: [-0.15, 0.15]  # and its place; an edge that cuts the subject stays out of the picture
  shift_y: [-0.05, 0.15]
  defocus: choice(0, 0, 0, 0, 2, 3, 5, 8)  # pixels of background blur

# The stage turns as one: subject, lamps and camera.
pose:
  yaw: [-180, 180]
  pitch: [-10, 10]
  roll: [-5, 5]
  most_left_out: 0.5  # draw again if more of the light than this misses the capture's lamps

exposure: {percentile: 90, target: 0.45, stops: [-0.7, 0.7]}
noise: [0.004, 0.025]  # added after compositing, so that it tells a network nothing; 0 for none
blend: linear          # or encoded, for losses that mix sRGB values
augment: {mirror: 0.5}

map: {size: 128x64}

# On request:
# extra_fields: [background, trimap, hdr_image, albedo, normals, diffuse_light, specular_light_*]
# pair: true  # the same view under a second panorama
