# Photographs with pseudo-labels, in the fields of `portrait`, so that `mix` takes the two together.
# Needs --photos: a folder of `matte ensemble`, with the decisions of `matte review` in it.
recipe: photos

# A photograph's first sample is its widest view. Further ones vary:
camera:
  size: 512x512
  zoom: [1, 1.3]
  shift_x: [-0.15, 0.15]  # the subject's place, as far as the photograph reaches
  shift_y: [-0.05, 0.15]
augment: {mirror: 0.5}

blend: linear  # or encoded, for losses that mix sRGB values

map: {size: 128x64}  # as the portraits have it; here the lighting is empty, and `valid` is 0

# On request:
# extra_fields: [background, trimap]

# Keep each person's photographs in one split:
# splits: {table: people.csv, group_by: [person]}
