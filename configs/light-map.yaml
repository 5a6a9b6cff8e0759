# A brightened, clipped 64x64 square crop, and a 64x64 map of where the light comes from.
recipe: lighting

cameras:
  back:
    fov: 90
    size: 64x64
    # A stop above the usual exposure, so that lamps and windows clip.
    exposure: {percentile: 90, target: 0.8, stops: 1}

pose: {yaw: [-180, 180], pitch: [-20, 20], roll: [-10, 10]}
augment: {mirror: 0.5}

map: {size: 128x64}

# Each texel's share of the light, which sums to 1: a target for a cross-entropy loss.
extra_fields: [light_map]
encodings: {light_map: 64x64}
