# cmake -B build && cmake --build build && build/game
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C)

find_package(SDL2 REQUIRED)
find_package(Keyon REQUIRED)
keyon_add_bank(sounds MACHINE ps1) # into sounds/ps1, beside the program

add_executable(game main.c sound_files.c)
target_link_libraries(game PRIVATE sounds Keyon::desktop SDL2::SDL2)
