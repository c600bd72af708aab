Header header
string stage          # dqn or distillation
uint64 done           # Transitions in dqn, updates in distillation.
uint64 total
uint64 episodes
float32 success_rate  # Over the last 500 practice episodes, exploration included.
float32 replay_balance
float32 loss
float32 seconds_left
