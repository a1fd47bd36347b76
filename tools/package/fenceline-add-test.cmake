# fenceline_add_test(TARGET [NAME name] [WITH target...] [ARGS argument...])
#
# Adds a CTest test, named fenceline.TARGET by default, that runs `fenceline check` on the target's sources,
# with its include folders, definitions, language standard and options. WITH names libraries whose sources are
# part of the program too. ARGS go to the command.
function(fenceline_add_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME "WITH;ARGS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "fenceline_add_test: '${arg_UNPARSED_ARGUMENTS}' must follow NAME, WITH or ARGS")
  endif()
  if(NOT TARGET fenceline::command)
    message(FATAL_ERROR "fenceline_add_test needs the command: set FENCELINE_TOOLS to ON before you add fenceline")
  endif()
  if(NOT DEFINED arg_NAME)
    set(arg_NAME fenceline.${target})
  endif()

  # A target's settings are known only once the build is generated, and may differ by language, which
  # add_test() cannot evaluate. So they go into a file for each language, which the test reads.
  set(settings "set(arguments [==[${arg_ARGS}]==])\n")
  foreach(language C CXX CUDA)
    string(APPEND settings "set(${language}_FLAGS [==[${CMAKE_${language}_FLAGS}]==])\n"
      "set(${language}_DEFAULT ${CMAKE_${language}_STANDARD_DEFAULT})\n")
  endforeach()
  foreach(part ${target} ${arg_WITH})
    if(NOT TARGET ${part})
      message(FATAL_ERROR "fenceline_add_test: '${part}' is not a target")
    endif()
    foreach(property SOURCE_DIR BINARY_DIR INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES
        C_STANDARD CXX_STANDARD CUDA_STANDARD C_EXTENSIONS CXX_EXTENSIONS CUDA_ARCHITECTURES)
      string(APPEND settings "set(${property} [==[$<TARGET_PROPERTY:${part},${property}>]==])\n")
    endforeach()
    string(APPEND settings "add_sources([==[$<TARGET_GENEX_EVAL:${part},$<TARGET_PROPERTY:${part},SOURCES>>]==])\n")
  endforeach()
  string(SHA1 folder ${arg_NAME})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fenceline/${folder}-$<CONFIG>)
  file(GENERATE OUTPUT ${folder}/$<COMPILE_LANGUAGE>.cmake CONTENT "${settings}" TARGET ${target})

  add_test(NAME ${arg_NAME}
    COMMAND ${CMAKE_COMMAND} -DFENCELINE=$<TARGET_FILE:fenceline::command> -DSETTINGS=${folder}
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fenceline-run-test.cmake)
  set_tests_properties(${arg_NAME} PROPERTIES LABELS fenceline)
endfunction()
