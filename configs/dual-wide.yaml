# The front camera (70 degrees) with an ordinary wide back camera (75 degrees).
# With the same seed its poses are those of dual-camera, so the two can be compared in pairs.
base: dual-camera

cameras:
  back: {fov: 75}
