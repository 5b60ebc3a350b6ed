# Both plugins, in one library over the static one that cargo builds.
set(packages action_msgs nav2_core nav2_costmap_2d nav2_msgs nav_msgs pluginlib rclcpp rclcpp_lifecycle sensor_msgs tf2_ros)
set(ffi "${cargo_target}/release/libclearway_ffi.a")
add_custom_target(clearway_ffi
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${rustc}" ${cargo_build} --package clearway-ffi
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${ffi}")

add_library(clearway_nav2 SHARED
  nav2/controller.cpp nav2/controller_link.cpp nav2/host.cpp nav2/planner.cpp nav2/planner_link.cpp)
add_dependencies(clearway_nav2 clearway_ffi)
set_target_properties(clearway_nav2 PROPERTIES UNITY_BUILD ON)
target_compile_features(clearway_nav2 PRIVATE cxx_std_17)
target_compile_options(clearway_nav2 PRIVATE -Wall -Wextra)
target_include_directories(clearway_nav2 PRIVATE "${PROJECT_SOURCE_DIR}/ffi")
# Rust's symbols stay private, and its thread-local destructors must outlive an unloading.
target_link_options(clearway_nav2 PRIVATE "LINKER:--exclude-libs,ALL,--gc-sections,-z,nodelete")
rosidl_get_typesupport_target(messages clearway rosidl_typesupport_cpp)
target_link_libraries(clearway_nav2 "${ffi}" "${messages}" ${CMAKE_DL_LIBS})

foreach(package ${packages})
  find_package(${package} REQUIRED)
endforeach()
if(TARGET nav2_core::nav2_core)
  target_link_libraries(clearway_nav2
    nav2_core::nav2_core nav2_costmap_2d::nav2_costmap_2d_core pluginlib::pluginlib rclcpp::rclcpp tf2_ros::tf2_ros
    ${action_msgs_TARGETS} ${nav2_msgs_TARGETS} ${nav_msgs_TARGETS} ${sensor_msgs_TARGETS})
else()
  ament_target_dependencies(clearway_nav2 ${packages})
endif()

install(TARGETS clearway_nav2 DESTINATION lib)
pluginlib_export_plugin_description_file(nav2_core nav2/plugins.xml)
