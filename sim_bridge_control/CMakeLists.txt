cmake_minimum_required(VERSION 3.16)
project(sim_bridge_control LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(ament_cmake REQUIRED)
find_package(controller_manager REQUIRED)
include(cmake/supported_versions.cmake)
find_package(controller_manager_msgs REQUIRED)
find_package(hardware_interface REQUIRED)
find_package(lifecycle_msgs REQUIRED)
find_package(pluginlib REQUIRED)
find_package(rclcpp REQUIRED)
find_package(rcpputils REQUIRED)
find_package(rcutils REQUIRED)

add_library(sim_bridge_control SHARED src/host.cpp src/manager.cpp src/sim_system.cpp)
target_compile_features(sim_bridge_control PRIVATE cxx_std_17)
target_compile_options(sim_bridge_control PRIVATE -Wall -Wextra -Wpedantic)
target_include_directories(sim_bridge_control PRIVATE include)
target_link_libraries(sim_bridge_control PRIVATE
  controller_manager::controller_manager
  hardware_interface::hardware_interface
  pluginlib::pluginlib
  rclcpp::rclcpp
  rcpputils::rcpputils
  rcutils::rcutils
  ${controller_manager_msgs_TARGETS}
  ${lifecycle_msgs_TARGETS})

pluginlib_export_plugin_description_file(hardware_interface plugins.xml)

install(TARGETS sim_bridge_control LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include/${PROJECT_NAME})

ament_package()
