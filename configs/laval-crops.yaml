# The crops that StyleLight takes from the Laval Indoor panoramas: 256x192, 60 degrees tall, level.
recipe: lighting

cameras:
  back:
    fov: 60
    fov_axis: vertical
    size: 256x192
    gamma: 2.4
    # The 99th percentile of the channel values comes to 0.9, after the gamma.
    # EMLight uses percentile: 50, target: 0.5.
    exposure: {meter: channels, percentile: 99, target: 0.9, encoded: true}

pose: {yaw: [-180, 180], pitch: 0, roll: 0}

map:
  size: 256x128
  # Gardner's warp draws the lighting from nearer to what the crop shows, in a room of radius 1.
  # Try 0.5; the crop itself does not change.
  recentre: 0
