# Table 1 as printed, on the unstrided network and with a strong field. It does not learn the task: use `paper` for that.
network: {kind: paper}
dqn:
  updates_per_step: 0.15
  exploration: {gain: 0.008}
validations: 10
distillation: {updates: 1500}  # It teaches only the keypoint encoder, which tells arrival and blindness, and leaves Q alone.
in_cell:
  dqn: {replay: 50000}
  validation_episodes: 20
  score_episodes: 200
