cmake_minimum_required(VERSION 3.22)
project(keyon VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "Sound middleware for games on classic consoles")

option(KEYON_SANITIZE "Build under ASan and UBSan, with warnings as errors" OFF)
option(KEYON_TESTS "Build the unit tests" OFF)
option(KEYON_FUZZ "Build tests/fuzz for libFuzzer; needs Clang and the two options above" OFF)

find_program(CMAKE_C_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_C_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER "")
endif()

set(CMAKE_C_STANDARD 11)
set(KEYON_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
set(KEYON_INCLUDES include runtime src .)
list(TRANSFORM KEYON_INCLUDES PREPEND ${PROJECT_SOURCE_DIR}/)

# Fused multiply-adds would make a bank's bytes depend on the CPU that built it.
add_compile_options(${KEYON_WARNINGS} -ffp-contract=off)
if(KEYON_SANITIZE)
  add_compile_options(-O1 -g -Werror -fno-omit-frame-pointer -fno-sanitize-recover=all
                      -fsanitize=address,undefined,float-cast-overflow)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -ftree-vectorize)
endif()
if(KEYON_FUZZ)
  set(coverage -fsanitize=fuzzer-no-link
               -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
  add_compile_options(-Wno-error -gline-tables-only "$<$<COMPILE_LANGUAGE:C>:${coverage}>")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  glib-2.0
  gmodule-no-export-2.0
  jansson
  libebur128
  libxmp
  sndfile
  soxr
  yaml-0.1
  zlib
)
# Only FFmpeg's headers are used here: src/audio/ffmpeg.c loads its libraries when they are needed.
pkg_check_modules(FFMPEG REQUIRED libavformat>=59.27 libavcodec libavutil libswresample)
pkg_check_modules(SDL2 IMPORTED_TARGET sdl2)

# The runtime for desktop games and for the preview: the drivers, less their
# console-only parts, and the chips. It needs no library.
file(GLOB runtime_sources CONFIGURE_DEPENDS
  runtime/*/*.c src/chips/*.c src/desktop/*.c)
add_library(keyon_runtime STATIC ${runtime_sources})
target_compile_options(keyon_runtime PRIVATE -fno-semantic-interposition)
target_include_directories(keyon_runtime PUBLIC ${KEYON_INCLUDES})
set_target_properties(keyon_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM host_sources ${cli_sources} ${runtime_sources})

add_library(keyon_host STATIC ${host_sources})
target_link_libraries(keyon_host PUBLIC keyon_runtime PkgConfig::LIBRARIES m)
target_include_directories(keyon_host SYSTEM PRIVATE ${FFMPEG_INCLUDE_DIRS})
if(SDL2_FOUND)
  target_link_libraries(keyon_host PUBLIC PkgConfig::SDL2)
  set_source_files_properties(src/listen/speakers.c PROPERTIES COMPILE_DEFINITIONS KEYON_HAVE_SDL2)
endif()

# The sanitizers watch the encoders' searches in their portable form, which is the same source.
set_source_files_properties(src/codecs/search_avx2.c src/codecs/search_avx512.c
                            PROPERTIES COMPILE_OPTIONS "-O2;-g0;-fno-sanitize=all")
# The chips' spectra depend on no input, and every build that fits a recording works them out.
set_source_files_properties(src/targets/tonal/fit/palette.c
                            PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
if(KEYON_FUZZ) # Clang takes minutes to instrument it, and it parses nothing.
  set_source_files_properties(src/codecs/search_portable.c
                              PROPERTIES COMPILE_OPTIONS "-O2;-g0;-fno-sanitize=all")
endif()

add_executable(keyon ${cli_sources})
target_compile_definitions(keyon PRIVATE KEYON_VERSION="${PROJECT_VERSION}")
target_link_libraries(keyon PRIVATE keyon_host)

include(cmake/cross.cmake)
include(cmake/embed.cmake)
include(cmake/bbc.cmake)
include(cmake/dreamcast.cmake)
include(cmake/examples.cmake)
include(cmake/init.cmake)
include(cmake/ps1.cmake)
include(cmake/studio.cmake)
include(cmake/vcs.cmake)
include(cmake/check.cmake)
include(cmake/install.cmake)

if(KEYON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
