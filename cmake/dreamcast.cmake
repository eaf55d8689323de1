# Cross-compiles the Dreamcast's ARM program, SH-4 driver, sound test and self-check into
# build/dreamcast, and embeds the programs.
set(dreamcast_directory ${PROJECT_BINARY_DIR}/dreamcast)
set(dreamcast_console ${PROJECT_SOURCE_DIR}/runtime/dreamcast/console)
list(TRANSFORM KEYON_INCLUDES PREPEND -I OUTPUT_VARIABLE dreamcast_flags)
if(KEYON_SANITIZE)
  list(APPEND dreamcast_flags -Werror)
endif()
file(MAKE_DIRECTORY ${dreamcast_directory})
set(dreamcast_check ${PROJECT_SOURCE_DIR}/soundtest/check/dreamcast)
keyon_embed_named(dreamcast_check_project ${dreamcast_check}/keyon.yaml)

# The tool and the studio link the ARM program as a game does, as a C array.
set(arm_array ${dreamcast_directory}/keyon_arm.c)
set(write_array ${CMAKE_COMMAND} -DOUTPUT=${arm_array})
set(array_script ${PROJECT_SOURCE_DIR}/cmake/arm_array.cmake)
target_sources(keyon_runtime PRIVATE ${arm_array})

find_program(ARM_COMPILER arm-none-eabi-gcc)
find_program(PYTHON python3)
if(NOT ARM_COMPILER OR NOT PYTHON)
  message(WARNING "No arm-none-eabi-gcc or no python3, so Dreamcast games cannot be given their "
                  "driver or previewed. Install the packages gcc-arm-none-eabi and python3 and "
                  "build again.")
  execute_process(COMMAND ${write_array} -P ${array_script})
  foreach(program probe soundtest check)
    keyon_embed(dreamcast_${program})
  endforeach()
  return()
endif()

string(REGEX REPLACE "gcc$" "" arm_tools ${ARM_COMPILER})
set(arm_command ${ARM_COMPILER} @${dreamcast_console}/arm.flags ${dreamcast_flags})
set(armv3_check ${PROJECT_SOURCE_DIR}/tools/check_armv3.py)
add_custom_command(OUTPUT ${dreamcast_directory}/arm.bin ${arm_array}
  COMMAND ${arm_command} -MD -MF arm.d -MT ${dreamcast_directory}/arm.bin
          -c ${dreamcast_console}/arm_main.c -o arm.o
  COMMAND ${arm_command} -T ${dreamcast_console}/arm.ld ${dreamcast_console}/arm_start.S
          ${dreamcast_console}/arm_words.S arm.o -lgcc -o arm.elf
  COMMAND ${PYTHON} ${armv3_check} arm.elf ${arm_tools}objdump
  COMMAND ${arm_tools}objcopy -O binary arm.elf arm.bin
  COMMAND ${write_array} -DINPUT=arm.bin -P ${array_script}
  DEPENDS ${dreamcast_console}/arm.flags ${dreamcast_console}/arm.ld
          ${dreamcast_console}/arm_start.S ${dreamcast_console}/arm_words.S ${armv3_check}
          ${array_script}
  DEPFILE ${dreamcast_directory}/arm.d
  WORKING_DIRECTORY ${dreamcast_directory}
  COMMENT "Building the Dreamcast's ARM program" VERBATIM)

add_custom_command(OUTPUT ${dreamcast_directory}/probe.bin
  COMMAND ${arm_command} -Wl,-Ttext=0 ${dreamcast_check}/probe.S -o probe.elf
  COMMAND ${PYTHON} ${armv3_check} probe.elf ${arm_tools}objdump
  COMMAND ${arm_tools}objcopy -O binary probe.elf probe.bin
  DEPENDS ${dreamcast_check}/probe.S ${dreamcast_check}/probe.h
  WORKING_DIRECTORY ${dreamcast_directory}
  COMMENT "Building the ARM program of the Dreamcast's self-check" VERBATIM)
keyon_embed(dreamcast_probe ${dreamcast_directory}/probe.bin)

find_program(SH4_COMPILER sh4-linux-gnu-gcc)
find_program(PLUGIN_COMPILER g++)
if(SH4_COMPILER)
  execute_process(COMMAND ${SH4_COMPILER} -print-file-name=plugin
                  OUTPUT_VARIABLE sh4_plugins OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT PLUGIN_COMPILER OR NOT EXISTS ${sh4_plugins}/include/gcc-plugin.h)
  message(WARNING "No SH-4 compiler, or no means to mend it, so `keyon soundtest` will not work "
                  "for dreamcast. Install the packages gcc-sh4-linux-gnu, "
                  "gcc-12-plugin-dev-sh4-linux-gnu and g++ and build again.")
  keyon_embed(dreamcast_soundtest)
  keyon_embed(dreamcast_check)
  return()
endif()

set(sh4_fix ${dreamcast_directory}/sh4_gcc_fix.so)
add_custom_command(OUTPUT ${sh4_fix}
  COMMAND ${PLUGIN_COMPILER} -shared -fPIC -fno-rtti -I${sh4_plugins}/include
          ${PROJECT_SOURCE_DIR}/tools/sh4_gcc_fix.cc -o ${sh4_fix}
  DEPENDS tools/sh4_gcc_fix.cc COMMENT "Building the SH-4 compiler's fix" VERBATIM)

set(dreamcast_compiler ${SH4_COMPILER})
set(dreamcast_options -fplugin=${sh4_fix})
set(dreamcast_depends ${sh4_fix})
cross_library(dreamcast keyon runtime/dreamcast/console/keyon_*.c)
cross_library(dreamcast soundtest soundtest/common/*.c soundtest/dreamcast/*.c
              soundtest/dreamcast/start.S src/player/*.c src/preview/drive.c)
cross_library(dreamcast check soundtest/check/code.c soundtest/check/runner.c
              soundtest/check/dreamcast/*.c soundtest/check/dreamcast/console/*.c)

string(REGEX REPLACE "gcc$" "" sh4_tools ${SH4_COMPILER})
set(sh4_sources ${PROJECT_SOURCE_DIR}/soundtest/dreamcast)

# sh4_program(NAME [INPUT...]) links and embeds NAME.bin. The first main() among the inputs wins.
function(sh4_program name)
  set(inputs ${ARGN} ${sh4_sources}/arm_program.S ${dreamcast_directory}/libsoundtest.a
             ${dreamcast_directory}/libkeyon.a)
  add_custom_command(OUTPUT ${dreamcast_directory}/${name}.bin
    COMMAND ${SH4_COMPILER} @${sh4_sources}/compiler.flags -T ${sh4_sources}/program.ld
            -o ${name}.elf -Wl,-u,main,--start-group ${inputs} -lgcc -Wl,--end-group
    COMMAND ${sh4_tools}objcopy -O binary ${name}.elf ${name}.bin
    DEPENDS ${inputs} ${sh4_sources}/program.ld ${dreamcast_directory}/arm.bin
            ${dreamcast_directory}/probe.bin
    WORKING_DIRECTORY ${dreamcast_directory} VERBATIM)
  keyon_embed(dreamcast_${name} ${dreamcast_directory}/${name}.bin)
endfunction()

sh4_program(soundtest)
sh4_program(check ${dreamcast_check}/console/probe_program.S ${dreamcast_directory}/libcheck.a)
