add_library(gantry_compiler STATIC client/client.cpp client/compilation.cpp client/record.cpp)
gantry_reuse_precompiled(gantry_compiler gantry_support)
target_link_libraries(gantry_compiler PUBLIC gantry_support)

add_subdirectory(driver)
add_subdirectory(flang)
add_subdirectory(plugin)
add_subdirectory(passes/host)
if(TARGET gantry_llvm)
  add_subdirectory(passes)
endif()

# The kernel language, where gantry-rtc looks for it.
set(copies "")
function(gantry_copy_language_header header place)
  set(copy "${GANTRY_PRIVATE_DIR}/compiler/${place}")
  add_custom_command(OUTPUT "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${header}" "${copy}"
    DEPENDS "${header}"
    VERBATIM)
  set(copies ${copies} "${copy}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" language/*)
foreach(header IN LISTS headers)
  gantry_copy_language_header("${CMAKE_CURRENT_SOURCE_DIR}/${header}" ${header})
endforeach()
# Below the files that include them, since an -I would be searched for the user's headers too.
foreach(header device/arch/amdgpu_common.h device/arch/nvptx_common.h device/interface/cpu.h)
  gantry_copy_language_header("${PROJECT_SOURCE_DIR}/${header}" language/targets/${header})
endforeach()
add_custom_target(gantry_kernel_language ALL DEPENDS ${copies})
