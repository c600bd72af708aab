# A Gazebo from conda must stay off CMAKE_PREFIX_PATH, where it would put its own Python and libraries ahead of the
# system's in setup.bash. So it is found from gzserver, not by find_package.
set(GAZEBO_PREFIX "" CACHE PATH "Where Gazebo 11 is installed, if not in the system's own folders")
find_program(GZSERVER gzserver HINTS "${GAZEBO_PREFIX}/bin")

add_library(${PROJECT_NAME}_loopback SHARED loopback.cpp)
target_link_libraries(${PROJECT_NAME}_loopback ${CMAKE_DL_LIBS})
install(TARGETS ${PROJECT_NAME}_loopback LIBRARY DESTINATION ${CATKIN_PACKAGE_LIB_DESTINATION})

if(GZSERVER)
  get_filename_component(gazebo_root "${GZSERVER}/../.." ABSOLUTE)
  file(GLOB gazebo_includes LIST_DIRECTORIES true
    "${gazebo_root}/include/gazebo-11" "${gazebo_root}/include/sdformat-9*" "${gazebo_root}/include/ignition/*"
    "${gazebo_root}/include/OGRE" "${gazebo_root}/include/OGRE/Paging" "${gazebo_root}/include/OGRE/Terrain")
  add_library(${PROJECT_NAME}_lock_step SHARED lock_step.cpp)
  add_dependencies(${PROJECT_NAME}_lock_step ${${PROJECT_NAME}_EXPORTED_TARGETS})
  target_compile_features(${PROJECT_NAME}_lock_step PRIVATE cxx_std_17)
  target_compile_definitions(${PROJECT_NAME}_lock_step PRIVATE BOOST_BIND_GLOBAL_PLACEHOLDERS)
  #catkin_lint: ignore_once missing_directory external_directory
  target_include_directories(${PROJECT_NAME}_lock_step SYSTEM PRIVATE
    ${gazebo_includes} "${gazebo_root}/include" ${catkin_INCLUDE_DIRS})
  # Gazebo's own symbols come from the gzserver that loads the plugin.
  target_link_libraries(${PROJECT_NAME}_lock_step ${roscpp_LIBRARIES})
  install(TARGETS ${PROJECT_NAME}_lock_step LIBRARY DESTINATION ${CATKIN_PACKAGE_LIB_DESTINATION})
else()
  message(STATUS "No Gazebo 11: cell:=gazebo will not be available")
endif()
