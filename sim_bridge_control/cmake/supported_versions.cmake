# Stops unless controller_manager_VERSION is of a series whose manager is known to src/private_members.hpp.
# Each series counts from the release in which a switch of controllers took its present form.

set(supported FALSE)
foreach(first IN ITEMS 4.44 5.13 6.5)
  string(REGEX MATCH "^[0-9]+" series "${first}")
  if(controller_manager_VERSION MATCHES "^${series}\\." AND controller_manager_VERSION VERSION_GREATER_EQUAL first)
    set(supported TRUE)
  endif()
endforeach()

if(NOT supported)
  message(FATAL_ERROR
    "sim_bridge_control does not support ros2_control ${controller_manager_VERSION}, found in "
    "${controller_manager_DIR}. It needs 4.x from 4.44 (Jazzy), 5.x from 5.13 (Kilted) or 6.x from 6.5. "
    "If yours is an earlier release of one of these, run `sudo apt update && sudo apt upgrade`. "
    "To simulate without ros2_control, give colcon `--packages-ignore sim_bridge_control`.")
endif()
