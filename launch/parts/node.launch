<launch>
  <!-- One of our nodes, with the parameters that they all take. If it ends, the launch ends. -->
  <arg name="node"/>
  <arg name="cell"/>
  <arg name="config"/>
  <arg name="set"/>
  <arg name="seed"/>
  <arg name="policy"/>

  <node pkg="baxter_push" type="$(arg node)" name="$(arg node)" output="screen" required="true" clear_params="true">
    <param name="config" type="str" value="$(arg config)"/>
    <param name="set" type="str" value="$(arg set)"/>
    <param name="seed" type="str" value="$(arg seed)"/>
    <param name="policy" type="str" value="$(arg policy)"/>
    <param name="started_in" type="str" value="$(optenv PWD)"/>
    <param name="cell" type="str" value="$(arg cell)"/>
    <param name="cell_namespace" type="str" value="/baxter_push/$(arg cell)"/>
  </node>
</launch>
