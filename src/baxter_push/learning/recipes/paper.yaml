# The paper's recipe: from pixels, one-step targets, Table 1. Only what the paper leaves open is set here.
network: {kind: paper}
dqn:
  updates_per_step: 0.12
  target_follows: episode  # As in Algorithm 1. After every update, overestimates outgrow the gaps between actions.
validations: 10
distillation: {updates: 1500}  # It teaches only the eye, which tells arrival and blindness, and leaves Q alone.
in_cell:
  dqn: {replay: 50000}
