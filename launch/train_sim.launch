<launch>
  <!-- Trains a policy, scores it and exits. The same command resumes an unfinished run. -->
  <arg name="cell" default="builtin" doc="builtin or gazebo"/>
  <arg name="recipe" default="fast" doc="fast, thorough, pixels, paper or table1"/>
  <arg name="out" default="" doc="The run folder; runs/CELL-RECIPE-SEED"/>
  <arg name="planner" default="" doc="moveit or ik; MoveIt wherever it is installed"/>
  <arg name="lab" default="" doc="Gazebo's world: plain, similar or distinct"/>
  <arg name="gui" default="false" doc="Show Gazebo's window"/>
  <arg name="config" default="" doc="YAML laid over the defaults"/>
  <arg name="set" default="" doc="Settings, as 'section.key=value section.key=value'"/>
  <arg name="seed" default=""/>
  <arg name="policy" default="" doc="Start from this policy"/>

  <include file="$(dirname)/cell.launch" pass_all_args="true" if="$(eval cell == 'gazebo')"/>

  <include file="$(dirname)/parts/node.launch" ns="/baxter_push" pass_all_args="true">
    <arg name="node" value="trainer"/>
  </include>
  <group ns="/baxter_push/trainer">
    <param name="recipe" type="str" value="$(arg recipe)"/>
    <param name="out" type="str" value="$(arg out)"/>
  </group>
</launch>
