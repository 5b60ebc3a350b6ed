cmake_minimum_required(VERSION 3.20)
project(clearway)

option(CLEARWAY_MESSAGES_ONLY "Leave the programs and their files to ./run" OFF)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv)
rosidl_generate_interfaces(clearway ${interfaces} DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
ament_export_dependencies(rosidl_default_runtime)
ament_package()

if(NOT CLEARWAY_MESSAGES_ONLY)
  install(DIRECTORY config launch maps DESTINATION share/clearway PATTERN __pycache__ EXCLUDE)

  # r2r binds the installed messages, so cargo runs as the last step of installing.
  find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
  configure_file(scripts/cargo.cmake.in cargo.cmake @ONLY)
  install(SCRIPT "${PROJECT_BINARY_DIR}/cargo.cmake")
endif()
