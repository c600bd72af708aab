# Laid over the defaults: give only what you change. `baxter-push config` prints every key.
robot:
  table_origin: [0.63, 0.0, -0.15]  # Measure this on your robot.
scenes:
  obstacles: [2, 3]
perception:
  colours:
    object: [0.1, 0.3, 0.8]
