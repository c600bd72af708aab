# How a push or a homing move ended.
uint8 NONE=0
uint8 BAD_GOAL=1         # No such action.
uint8 BUSY=2             # Another move, or another client's episode, is under way.
uint8 NOT_HOMED=3        # The arm is not in its working pose.
uint8 BOUNDS=4           # The target is off the work-surface. Nothing moved.
uint8 NO_PLAN=5          # The planner failed, or the path would collide. Nothing moved.
uint8 PARTIAL_PLAN=6     # The planner solved only part of the way. Nothing moved.
uint8 UNSAFE_PLAN=7      # The trajectory broke a limit. Nothing moved.
uint8 BLOCKED=8
uint8 DISABLED=9
uint8 ESTOP=10
uint8 CUFF=11
uint8 STALE_STATE=12
uint8 CLOCK_SKEW=13
uint8 CAMERA_FROZEN=14
uint8 CAMERA_COVERED=15
uint8 STOPPED=16         # By the stop service.
uint8 PREEMPTED=17
uint8 CLIENT_LOST=18
uint8 LINK_LOST=19       # The master, the simulator or MoveIt has gone.
uint8 TABLE_UNKNOWN=20   # The table's height has not been measured. Nothing moved.
uint8 CAMERA_WRONG=21    # Its pictures cannot be read, or do not show what the arm does.

uint8 fault
string message
geometry_msgs/Point tool  # Measured after the move, in the table frame. z is the lift above the working height.
float64 error             # Metres from the target.
time fresh_after          # Pictures with this stamp or a later one were taken after the move ended.
