# Our learner straight from pixels, with no teacher. It also learns from labels: sight_weight trains the encoder on the
# simulator's true positions.
extends: fast
network: {kind: keypoint}
practice:
  look: {marks: 0, strangers: 0}
distillation: {from_shipped: false}
dqn:
  observe: pixels
  steps: 200000
  environments: 64
  updates_per_step: 0.025
  sight_weight: 0.05
  optimiser: {rate: 0.002, matrix_rate: 0.005, batch: 96}
  exploration: {episodes: [200, 2000]}
