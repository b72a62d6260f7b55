cmake_minimum_required(VERSION 3.20)
project(visual_tracker)

# Keeps --symlink-install from walking into media/definitions, which is a link, and warning about it.
install(CODE "cmake_policy(SET CMP0009 NEW)")

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/InterferenceStatus.msg
  msg/InterferenceStatusArray.msg
  msg/TargetBox.msg
  msg/TargetBoxArray.msg
  srv/LoadTarget.srv
  srv/RemoveTarget.srv
  srv/SaveTarget.srv
  srv/SetTarget.srv
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs
)

# The message generator has already called ament_python_install_package for this name, and before Lyrical a second
# call fails.
set(package_folder ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
install(DIRECTORY visual_tracker/ DESTINATION ${package_folder}
  PATTERN "*.pyc" EXCLUDE PATTERN "definitions" EXCLUDE PATTERN "package_manifest.xml" EXCLUDE)
# In the source these two are links, which would dangle once installed.
install(FILES package.xml DESTINATION ${package_folder}/cli RENAME package_manifest.xml)
install(DIRECTORY msg/ DESTINATION ${package_folder}/media/definitions)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "*.pyc" EXCLUDE)

function(install_executable name module interrupted_status destination)
  configure_file(scripts/environment/executable.in executables/${name} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${name} DESTINATION ${destination})
endfunction()

foreach(node camera_node detection_bridge follow_node select_target tracker_node)
  install_executable(${node} ros.${node}.node 0 lib/${PROJECT_NAME})
endforeach()
install_executable(visual-tracker cli.main 130 bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # Not from the source folder, where Python would find the package without its generated messages.
  ament_add_pytest_test(pytest test TIMEOUT 1800 WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
