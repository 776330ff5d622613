add_executable(gantry-run main.cpp)
target_link_libraries(gantry-run PRIVATE gantry_support)
