# A Gazebo model, in the table frame.
string name
geometry_msgs/Pose pose
geometry_msgs/Vector3 size
