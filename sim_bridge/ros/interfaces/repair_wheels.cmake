# The ROS wheels' exported targets name include folders of the machine that built them, which CMake refuses.
# Given as CMAKE_PROJECT_INCLUDE, this drops those folders once every package has been found.

function(drop_absent_include_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target IN LISTS targets)
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    foreach(folder IN LISTS folders)
      if(IS_ABSOLUTE "${folder}" AND NOT EXISTS "${folder}")
        list(REMOVE_ITEM folders "${folder}")
      endif()
    endforeach()
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
  endforeach()
endfunction()

cmake_language(DEFER CALL drop_absent_include_folders)
