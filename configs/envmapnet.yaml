# In the manner of EnvMapNet: random frustum masks, noise where unseen, and a log-encoded target.
# Its authors published no data code, so every number here is a setting, not a claim of a match.
recipe: lighting

# A mask is the union of one to four frusta, under one exposure. For the benchmark's single view:
#   --set cameras.view0.fov=90 --set cameras.view0.mount=null
#   --set cameras.view1=null --set cameras.view2=null --set cameras.view3=null
cameras:
  view0: &view
    fov: [60, 100]
    size: 128x128
    mount: {yaw: [-180, 180], pitch: [-40, 40], roll: [-10, 10]}
  view1: &extra
    <<: *view
    presence: 0.5
    exposure: {rule: shared}
  view2: *extra
  view3: *extra

# To draw masks from your own PNGs instead (white is seen):
# masks: my-masks

pose: {yaw: [-180, 180], pitch: 0, roll: 0}
augment: {mirror: 0.5}

# Any rig may ask for these.
extra_fields: [input, target, target_scale, target_clipped]
encodings:
  mean: 0.2    # target = clamp(log10(a L + 1), 0, 2) - 1, where a puts the mean of L here
  decades: 2
  noise: true
