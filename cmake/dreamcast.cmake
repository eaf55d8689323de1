# Cross-compiles the Dreamcast's ARM program into build/dreamcast, and embeds it.
set(dreamcast_directory ${PROJECT_BINARY_DIR}/dreamcast)
set(dreamcast_console ${PROJECT_SOURCE_DIR}/runtime/dreamcast/console)
list(TRANSFORM KEYON_INCLUDES PREPEND -I OUTPUT_VARIABLE dreamcast_flags)
if(KEYON_SANITIZE)
  list(APPEND dreamcast_flags -Werror)
endif()
file(MAKE_DIRECTORY ${dreamcast_directory})

find_program(ARM_COMPILER arm-none-eabi-gcc)
find_program(PYTHON python3)
if(NOT ARM_COMPILER OR NOT PYTHON)
  message(WARNING "No arm-none-eabi-gcc or no python3, so Dreamcast games cannot be given their "
                  "driver. Install the packages gcc-arm-none-eabi and python3 and build again.")
  keyon_embed(dreamcast_arm)
  keyon_embed(dreamcast_soundtest)
  return()
endif()

string(REGEX REPLACE "gcc$" "" arm_tools ${ARM_COMPILER})
set(arm_command ${ARM_COMPILER} @${dreamcast_console}/arm.flags ${dreamcast_flags})
set(armv3_check ${PROJECT_SOURCE_DIR}/tools/check_armv3.py)
add_custom_command(OUTPUT ${dreamcast_directory}/arm.bin
  COMMAND ${arm_command} -MD -MF arm.d -MT ${dreamcast_directory}/arm.bin
          -c ${dreamcast_console}/arm_main.c -o arm.o
  COMMAND ${arm_command} -T ${dreamcast_console}/arm.ld ${dreamcast_console}/arm_start.S arm.o
          -lgcc -o arm.elf
  COMMAND ${PYTHON} ${armv3_check} arm.elf ${arm_tools}objdump
  COMMAND ${arm_tools}objcopy -O binary arm.elf arm.bin
  DEPENDS ${dreamcast_console}/arm.flags ${dreamcast_console}/arm.ld
          ${dreamcast_console}/arm_start.S ${armv3_check}
  DEPFILE ${dreamcast_directory}/arm.d
  WORKING_DIRECTORY ${dreamcast_directory}
  COMMENT "Building the Dreamcast's ARM program" VERBATIM)
keyon_embed(dreamcast_arm ${dreamcast_directory}/arm.bin)
keyon_embed(dreamcast_soundtest)
