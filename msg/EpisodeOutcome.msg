# How an episode ended: what run_policy answers.
bool success
string outcome
uint32 actions
string message
