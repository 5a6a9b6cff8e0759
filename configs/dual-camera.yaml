# A phone's front (70 degrees) and ultra-wide back (120 degrees) cameras, and the light around it.
recipe: lighting

# Up to 8. The order gives the bits of `mask`; the first camera sets `gain` and wins an overlap.
cameras:
  front:
    fov: 70            # degrees along the long side; or focal_35mm, or intrinsics: [fx, fy, cx, cy]
    size: 192x256      # width x height: the phone is upright
    mount: {yaw: 180}  # looks at the user, and is not mirrored
    exposure: {percentile: 90, target: 0.8}
  back:
    fov: 120
    size: 192x256
    exposure: {percentile: 90, target: 0.8}

# Degrees. Each is a number, [low, high], normal(mean, deviation) or choice(a, b, ...).
pose:
  yaw: [-180, 180]
  pitch: [-20, 20]
  roll: [-10, 10]

# gravity: a level map, centred on the back camera's heading. Or device, or world.
frame: gravity

map:
  size: 256x128
  lights: 5

# None here. Only the train split is augmented, unless augment_all is true.
augment:
  mirror: 0    # the share of samples, as 0.5
  exposure: 0  # stops, as [-1, 1]
  warmth: 0    # white balance in stops of red over blue, as normal(0, 0.3)
  tint: 0      # and of green over both
