# A hand-held phone over time: its frames, poses and motion sensors, and the map so far.
recipe: sequence

# A sample is one step. A source's samples are whole sequences, one after another.
steps: 128
rate: 2  # steps a second

# The front camera gives its current frame, and the back camera's frames accumulate.
# Add `sensor: {preset: phone}` to either for a real sensor.
cameras:
  front: {fov: 70, size: 192x256, mount: {yaw: 180}}
  back: {fov: 120, size: 192x256}

motion:
  pause: [3, 20]   # seconds
  turn: [-90, 90]  # degrees
  sweep: {first: true, reach: 30}  # the guided sweep, at arm's length about the head

changes:
  wait: [10, 60]      # seconds between changes of the light
  stops: [-1.5, 1.5]  # with 0 here and for warmth it never changes
  warmth: [-0.5, 0.5]

# When the back camera runs: always, timer, adaptive or motion.
# `lightmill policy` compares them all on a corpus that was made with always.
policy:
  kind: always
