# The front camera (70 degrees) alone: the single-camera baseline.
# With the same seed its poses are those of dual-camera, so the two can be compared in pairs.
base: dual-camera

cameras:
  back: null
