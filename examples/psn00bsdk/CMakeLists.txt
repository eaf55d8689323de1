# cmake -B build --toolchain $PSN00BSDK_LIBS/cmake/sdk.cmake && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C ASM)

find_package(Keyon REQUIRED NO_CMAKE_FIND_ROOT_PATH)
keyon_add_bank(sounds MACHINE ps1) # also sets the variables in iso.xml

psn00bsdk_add_executable(game GPREL main.c)
target_link_libraries(game PRIVATE sounds Keyon::psn00b)

# With no licence file, mkpsxiso writes the first sectors in a form that Mednafen will not boot.
# This one only marks them as data. Some consoles need a real one; see the SDK's template.
string(ASCII 8 data_flag)
string(REPEAT ${data_flag} 28032 blank_licence)
file(CONFIGURE OUTPUT blank_licence.dat CONTENT ${blank_licence})

psn00bsdk_add_cd_image(iso game iso.xml DEPENDS game system.cnf ${sounds_FILES})
