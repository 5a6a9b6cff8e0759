# dual-camera through a real phone's lenses and sensors, with error in the reported pose.
# It has distortion, vignetting, motion blur, noise, white balance, tone curves and JPEG.
# With the same seed its poses are those of dual-camera, so the two can be compared in pairs.
base: dual-camera

# `phone` gives every key of `sensor` a range. A key that is set overrides it, and 0 turns one effect off.
cameras:
  front:
    exposure: {stops: [-0.4, 0.4]}  # the meter's error
    sensor:
      preset: phone
  back:
    exposure: {stops: [-0.4, 0.4]}
    sensor:
      preset: phone
      distortion: [-0.08, 0]  # an ultra-wide lens: the corner is drawn in by up to 8%
      vignetting: [0.3, 1.2]  # stops lost there
