# The default: multi-step Q-learning on the simulator's state, behind the shipped map encoder.
# Dithering for ever costs step_cost / (1 - discount). A failure costs only a little more, or the policy would balk
# at narrow gaps.
reward: {tool: 0, target: 0, route: 0.1, step_cost: 0.1, success: 0.5, failure: 0.9, clearance_cost: 0.05}
network: {kind: map}
practice:
  scenes: {obstacles: [2, 4]}
  rules: {success_radius: 0.014, max_actions: 100}
  physics: {move_noise: 0.0005}
  look: {variety: 1.0, camera_shift: 0.04, camera_roll: 3.0, camera_zoom: 0.05, parallax: 0.12, marks: 0.75, strangers: 0.55}
dqn:
  observe: state
  steps: 1000000
  environments: 256
  updates_per_step: 0.008
  replay: 200000
  discount: 0.88
  return_steps: 3
  cut_returns: true
  target_rate: 0.03
  optimiser: {rate: 0.002, anneal: true, batch: 512}
  exploration: {episodes: [200, 3000], floor: 0.15, skew: 2.0, gain: 0.004}  # A gentle field: some collisions teach.
distillation:
  from_shipped: true
  updates: 0
  updates_if_new: 4000
  optimiser: {rate: 0.003, anneal: true, matrix_rate: 0.01, batch: 32}
in_cell:  # Through a cell's camera there is no state to learn from first, and every step is slow.
  practice:  # A cell draws its own pictures and makes its own moves.
    physics: {move_noise: 0}
    look: {variety: 0, camera_shift: 0, camera_roll: 0, camera_zoom: 0, parallax: 0, marks: 0, strangers: 0}
  network: {kind: keypoint}
  distillation: {from_shipped: false, updates: 0}
  dqn:
    observe: pixels
    steps: 150000
    updates_per_step: 0.08
    replay: 50000
    sight_weight: 0.05
    optimiser: {rate: 0.002, matrix_rate: 0.005, batch: 48}
    curation: {keep: 0.5}  # Stored pictures are few, so fewer are thrown away.
    exploration: {episodes: [20, 400]}
  validations: 5
  validation_episodes: 20
  score_episodes: 200
