include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(here ${CMAKE_CURRENT_LIST_DIR})
set(generated ${PROJECT_BINARY_DIR}/package)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fenceline)

install(TARGETS fenceline EXPORT fenceline INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/include/fenceline TYPE INCLUDE)
install(DIRECTORY models litmus DESTINATION ${CMAKE_INSTALL_DATADIR}/fenceline)
install(DIRECTORY docs TYPE DOC OPTIONAL)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(EXPORT fenceline NAMESPACE fenceline:: FILE fenceline-targets.cmake DESTINATION ${package_folder})
# A project that asks for an earlier release, such as 0.1, accepts this one.
write_basic_package_version_file(${generated}/fenceline-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${here}/fenceline-config.cmake ${generated}/fenceline-config-version.cmake
  ${here}/fenceline-add-test.cmake ${here}/fenceline-run-test.cmake DESTINATION ${package_folder})

# The pkg-config file finds the rest from its own folder, so that `cmake --install --prefix` works.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# A library in the system's own folders goes by its name, and any other by its path.
set(pkgconfig_libraries "")
foreach(library ${Z3_LIBRARY} ${UTF8PROC_LIBRARY})
  cmake_path(GET library PARENT_PATH folder)
  if(folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    string(REGEX REPLACE ".*/lib([^/.]+)[^/]*$" "-l\\1" library ${library})
  endif()
  string(APPEND pkgconfig_libraries " ${library}")
endforeach()
configure_file(${here}/fenceline.pc.in ${generated}/fenceline.pc @ONLY)
install(FILES ${generated}/fenceline.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(FENCELINE_TOOLS)
  # A Z3 from outside the system's folders must still be found after installing.
  set_target_properties(fenceline_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS fenceline_command EXPORT fenceline)
  install(FILES ${here}/fenceline.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${here}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME fenceline)
endif()

if(PROJECT_IS_TOP_LEVEL AND FENCELINE_TOOLS)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The fenceline authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "axiomatic memory-model checker")
  set(CPACK_PACKAGE_DESCRIPTION "fenceline checks concurrent C, C++, Rust and GPU code for data races, failed
assertions, memory errors and hangs, under memory models that are written in
the cat language. This package has the command, and the C++ library with its
headers.")
  set(CPACK_PRE_BUILD_SCRIPTS ${here}/compress-docs.cmake)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The library is static, so programs that use it link Z3, {fmt} and utf8proc themselves.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, libfmt-dev, libutf8proc-dev, libz3-dev")
  # Only real programs and shaders need these. Debian's CUDA toolkit is large, and not free.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, glslang-tools, rustc, spirv-tools")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, nvidia-cuda-toolkit")
  include(CPack)
endif()
