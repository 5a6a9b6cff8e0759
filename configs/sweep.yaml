# The front camera, and the back camera (120 degrees) swept to -30, 0 and 30 degrees of yaw.
# With the same seed its poses are those of dual-camera, so the two can be compared in pairs.
base: dual-camera

# These follow front and back, as bits 2 and 3 of `mask`.
cameras:
  back_left: {fov: 120, size: 192x256, mount: {yaw: -30}}
  back_right: {fov: 120, size: 192x256, mount: {yaw: 30}}
