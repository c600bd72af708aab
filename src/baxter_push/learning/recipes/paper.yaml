# The paper's method: pixels, six convolutions and four pools, one-step targets, its reward, curation and the field.
# docs/training.md gives the reason for each departure from its Table 1.
network: {kind: strided, hidden: 128}
dqn:
  environments: 64
  updates_per_step: 0.025
  discount: 0.94
  target_rate: 0.02
  optimiser: {rate: 0.001, anneal: true, matrix_rate: 0.004, batch: 64, bfloat16: false}
  exploration: {episodes: [200, 2000], floor: 0.1}
validations: 12
distillation:  # It teaches only the keypoint encoder, which tells arrival and blindness, and leaves Q alone.
  updates: 1500
  optimiser: {bfloat16: false}
in_cell:
  dqn: {replay: 50000}
  validation_episodes: 20
  score_episodes: 200
