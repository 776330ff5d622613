add_library(gantry_compiler STATIC client/client.cpp client/compilation.cpp client/record.cpp)
gantry_reuse_precompiled(gantry_compiler gantry_support)
target_link_libraries(gantry_compiler PUBLIC gantry_support)

add_subdirectory(driver)

# The kernel language, where gantry-rtc looks for it.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" language/*.h)
set(copies "")
foreach(header IN LISTS headers)
  set(copy "${GANTRY_PRIVATE_DIR}/compiler/${header}")
  add_custom_command(OUTPUT "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${header}" "${copy}"
    DEPENDS "${header}"
    VERBATIM)
  list(APPEND copies "${copy}")
endforeach()
add_custom_target(gantry_kernel_language ALL DEPENDS ${copies})
