cmake_minimum_required(VERSION 3.20)
project(TinyPlugin LANGUAGES C)
find_package(Gantry REQUIRED)

add_library(plugin-tiny MODULE tiny.c)
set_target_properties(plugin-tiny PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(plugin-tiny PRIVATE Gantry::plugin ${CMAKE_DL_LIBS})
