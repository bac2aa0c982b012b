cmake_minimum_required(VERSION 3.25)
project(firmware C)

find_package(cawait REQUIRED)
add_executable(firmware microbit.c port.c)
cawait_sources(firmware FREESTANDING NO_HEAP main.c)
target_compile_options(firmware PRIVATE -Wall -Wextra)
set_property(TARGET firmware PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)
target_link_options(firmware PRIVATE "-T${CMAKE_CURRENT_SOURCE_DIR}/microbit.ld")
