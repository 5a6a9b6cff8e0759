# A head-worn fisheye video and a frontal one, in step, with the neutral face at each head pose.
# Needs --recordings, or for a simulated person --subjects builtin and --panoramas.
recipe: paired

crop:
  size: 256x256
  faces: 2.2   # a crop from landmarks, in face widths
  steady: 0.5  # seconds

# Frames of each recording, or below 1 shares of it. The rest are test.
blocks: {train: 7500, val: 2500}

# For every recording, unless its own recording.yaml says otherwise:
# ego: {rate: 25, box: [420, 0, 1080, 1080]}
# front: {rate: 30, fov: 65}

# On request:
# extra_fields: [front/alpha, front/landmarks]
