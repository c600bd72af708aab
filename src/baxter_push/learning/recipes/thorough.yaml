# The shipped policy's recipe: the default, for longer, on harder scenes, and with an encoder from nothing.
extends: fast
practice:
  scenes: {obstacles: [2, 5], long_share: 0.06, round_share: 0.06, distractors: 1, distractor_share: 0.3}
  disturbances: {object: 0.1, obstacle: 0.08, target: 0.1}
dqn:
  steps: 4000000
  replay: 400000
  optimiser: {rate: 0.001, matrix_rate: 0.004}
distillation: {from_shipped: false, updates: 38000}
in_cell:
  practice:
    disturbances: {object: 0, obstacle: 0, target: 0}
