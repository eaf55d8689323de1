# keyon_add_bank(<name> MACHINE <target> [PROJECT <keyon.yaml>] [OUTPUT_DIRECTORY <dir>])
#
# Makes <name>, a library to link: it builds the project's sounds and gives the game their header.
# Sets <name>_DIRECTORY, where the files are, and <name>_FILES, their paths. For the PlayStation
# it also sets <name>_XML_DIR and <name>_XML_TRACKS, the elements that put them on a mkpsxiso disc.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Only Keyon knows which files a project makes, and CMake must know them before it builds.
function(_keyon_list_files result machine directory)
  execute_process(COMMAND ${ARGN} --json
                  OUTPUT_VARIABLE report ERROR_VARIABLE messages RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message("${messages}")
    message(FATAL_ERROR "Keyon could not build the sounds")
  endif()
  string(JSON names GET "${report}" targets ${machine} files)
  string(JSON count LENGTH "${names}")
  math(EXPR last "${count} - 1")
  set(files "")
  foreach(index RANGE ${last})
    string(JSON name GET "${names}" ${index})
    list(APPEND files "${directory}/${name}")
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(_keyon_read_disc_elements dir_result tracks_result xml_file directory)
  file(READ "${xml_file}" xml)
  string(REPLACE "&" "&amp;" directory "${directory}")
  string(REPLACE "source=\"" "source=\"${directory}/" xml "${xml}")
  string(REGEX MATCH "<dir .*</dir>" dir "${xml}")
  string(REGEX MATCH "<track type=\"audio\".*/>" tracks "${xml}")
  set(${dir_result} "${dir}" PARENT_SCOPE)
  set(${tracks_result} "${tracks}" PARENT_SCOPE)
endfunction()

function(keyon_add_bank name)
  cmake_parse_arguments(PARSE_ARGV 1 bank "" "MACHINE;PROJECT;OUTPUT_DIRECTORY" "")
  if(NOT bank_MACHINE OR bank_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: keyon_add_bank(<name> MACHINE <target> [PROJECT <keyon.yaml>] "
                        "[OUTPUT_DIRECTORY <dir>])")
  endif()
  if(NOT bank_PROJECT)
    set(bank_PROJECT keyon.yaml)
  endif()
  if(NOT bank_OUTPUT_DIRECTORY)
    set(bank_OUTPUT_DIRECTORY ${name})
  endif()
  string(TOLOWER ${bank_MACHINE} machine)
  cmake_path(ABSOLUTE_PATH bank_PROJECT NORMALIZE)
  if(IS_DIRECTORY "${bank_PROJECT}")
    cmake_path(APPEND bank_PROJECT keyon.yaml)
  endif()
  cmake_path(ABSOLUTE_PATH bank_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
             NORMALIZE)
  cmake_path(APPEND bank_OUTPUT_DIRECTORY ${machine} OUTPUT_VARIABLE directory)

  get_target_property(keyon Keyon::keyon IMPORTED_LOCATION)
  # Configuring leaves the outputs up to date, so it must leave the dependency file so too.
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}.d")
  set(command "${keyon}" build "${bank_PROJECT}" --target ${machine} -o "${bank_OUTPUT_DIRECTORY}"
              --depfile "${depfile}")
  _keyon_list_files(files ${machine} "${directory}" ${command})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${bank_PROJECT}" "${keyon}")

  add_custom_command(OUTPUT ${files} COMMAND ${command}
    DEPENDS "${bank_PROJECT}" "${keyon}" DEPFILE "${depfile}"
    COMMENT "Building the sounds of ${name}" VERBATIM)
  add_custom_target(${name}_build ALL DEPENDS ${files})
  # The Makefile generators only add to this, so a renamed recording would rebuild for ever.
  file(REMOVE "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}_build.dir/compiler_depend.internal")

  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.c$")
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_build)
  target_sources(${name} INTERFACE ${sources})
  target_include_directories(${name} INTERFACE "${directory}")
  set(${name}_DIRECTORY "${directory}" PARENT_SCOPE)
  set(${name}_FILES "${files}" PARENT_SCOPE)

  if(machine STREQUAL "ps1")
    list(FILTER files INCLUDE REGEX "\\.xml$")
    _keyon_read_disc_elements(dir tracks "${files}" "${directory}")
    set(${name}_XML_DIR "${dir}" PARENT_SCOPE)
    set(${name}_XML_TRACKS "${tracks}" PARENT_SCOPE)
  endif()
endfunction()

cmake_policy(POP)
