cmake_minimum_required(VERSION 3.27)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(tenspool_cuda CXX CUDA)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 17) # As in NVRTC.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Threads REQUIRED)
find_program(NODE node REQUIRED)
# Only their types are used: every CUDA library is opened at run time.
foreach(header cuda.h nvrtc.h cublasLt.h)
  find_path(INCLUDE_${header} ${header} HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} REQUIRED)
  include_directories(SYSTEM ${INCLUDE_${header}})
endforeach()

include_directories(src ../native-core/include)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror;-ffunction-sections;-fdata-sections>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.>")
# Node has already loaded the system's libstdc++, which may be older than ours.
add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections
                 LINKER:-z,noexecstack LINKER:--no-undefined)

# For nvcc and NVRTC alike. Fusing a multiplication into an addition would make `x * s - max(x * s)` positive.
set(kernel_options --fmad=false)

# The built-in kernels come from the compiler. They are compiled again only if their text has changed.
set(builtin_folder ${PROJECT_BINARY_DIR}/builtin)
add_custom_target(builtin_source
  BYPRODUCTS ${builtin_folder}/kernels.cu ${builtin_folder}/digests.inc
  COMMAND ${NODE} --import tsx scripts/write-builtin-kernels.ts ${builtin_folder}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
add_library(builtin_image OBJECT ${builtin_folder}/kernels.cu)
add_dependencies(builtin_image builtin_source)
set_target_properties(builtin_image PROPERTIES CUDA_FATBIN_COMPILATION ON)
# The generator declares some functions and values that a given kernel does not use: diagnostics 177 and 550.
target_compile_options(builtin_image PRIVATE ${kernel_options} --threads=0 -Xfatbin=-compress-all
                       --diag-suppress=177,550 -Werror=all-warnings)

# An included binary is no dependency that the compiler reports, so it is copied to a path that can be named.
set(image_file ${builtin_folder}/kernels.fatbin)
add_custom_command(OUTPUT ${image_file}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:builtin_image> ${image_file}
  DEPENDS builtin_image $<TARGET_OBJECTS:builtin_image>
  VERBATIM)
set(target_names ${CMAKE_CUDA_ARCHITECTURES})
list(TRANSFORM target_names REPLACE "^([0-9]+[af]?)$" "sm_\\1, compute_\\1")
list(TRANSFORM target_names REPLACE "^(.+)-real$" "sm_\\1")
list(TRANSFORM target_names REPLACE "^(.+)-virtual$" "compute_\\1")
list(JOIN target_names ", " target_names)
set_source_files_properties(src/builtin_kernels.cc PROPERTIES
  OBJECT_DEPENDS "${image_file};${builtin_folder}/digests.inc"
  INCLUDE_DIRECTORIES ${builtin_folder}
  COMPILE_DEFINITIONS
  "TSP_IMAGE_FILE=\"${image_file}\";TSP_IMAGE_SECTION=\".nv_fatbin\";TSP_IMAGE_TARGETS=\"${target_names}\"")

# The simulator uses these too.
set(support_sources src/disk_cache.cc src/sha256.cc src/shared_library.cc)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB plugin_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cc src/cuda/*.cc)
list(REMOVE_ITEM plugin_sources ${support_sources} src/builtin_kernels.cc)
add_library(plugin_objects OBJECT ${plugin_sources})
list(JOIN kernel_options "\",\"" quoted_options)
target_compile_definitions(plugin_objects PRIVATE TSP_KERNEL_OPTIONS="${quoted_options}")
# Most of the time to compile these small files goes into the same standard headers.
set_target_properties(plugin_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden)
set_source_files_properties(src/cuda/cublaslt.cc src/cuda/nvrtc.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(tenspool_cuda MODULE src/builtin_kernels.cc)
target_link_libraries(tenspool_cuda PRIVATE plugin_objects support)
target_link_options(tenspool_cuda PRIVATE -s LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map)
install(TARGETS tenspool_cuda DESTINATION .)
# A compiler from conda adds its own folder as a search path.
install(CODE [[file(RPATH_REMOVE FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/$<TARGET_FILE_NAME:tenspool_cuda>")]])

add_subdirectory(simulator)
