# dual-camera with the user in the front image, lit by the panorama that is to be estimated.
# Needs --subjects: capture folders, packs, or `builtin`.
# With the same seed its poses are those of dual-camera, so the two can be compared in pairs.
base: dual-camera  # or realistic, for a real sensor too
recipe: selfie

subject:
  zoom: [0.9, 1.4]      # its size; at 1 the capture just fits the front image
  shift_x: [-0.1, 0.1]  # and its place; an edge that cuts the subject stays out of the picture
  shift_y: [0, 0.1]
