# A view of a panorama with and without an object on its ground: mask, shadow, depth and light.
# Needs --subjects: mesh files, folders of them, or `builtin`.
recipe: insertion

camera:
  size: 256x256
  fov: [50, 80]
  height: [1.2, 1.7]  # metres; it sets the scale of `depth`, and changes no image

pose: {yaw: [-180, 180], pitch: [-40, -15], roll: [-5, 5]}

object:
  up: y              # in the mesh files; z for most CAD models and scans
  span: [0.3, 0.55]  # its size, as a share of the image
  x: [0.35, 0.65]    # and its place there
  y: [0.5, 0.65]
  materials: {diffuse: 6, glossy: 3, mirror: 1}

exposure: {percentile: 97, target: 0.7, stops: [-0.5, 0.5]}
metered: image  # or background, which then owes nothing to the object
augment: {mirror: 0.5}  # the panorama, never the object

tracing: {samples: 32, beams: 256}

# On request:
# extra_fields: [hdr_image, hdr_background]
