# The paper's recipe: from pixels, one-step targets, Table 1. Only what the paper leaves open is set here.
network: {kind: paper}
dqn: {updates_per_step: 0.15}
validations: 10
distillation: {updates: 1500}  # It teaches only the eye, which tells arrival and blindness, and leaves Q alone.
in_cell:
  dqn: {replay: 50000}
