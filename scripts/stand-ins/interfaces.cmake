# Generates every message and action of the stand-in package that includes this file.
set(uses builtin_interfaces geometry_msgs nav_msgs std_msgs)
foreach(package ament_cmake rosidl_default_generators ${uses})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${uses})
ament_package()
