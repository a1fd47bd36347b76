add_test(NAME layers_mechanism
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mechanism.sh ${CMAKE_COMMAND} ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/src)

# forbid(LAYER HIDDEN...) tests that the build gives LAYER no way to include a header of each HIDDEN layer.
function(forbid layer)
  foreach(hidden ${ARGN})
    add_test(NAME layers_${layer}_without_${hidden}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cannot_include.sh
        ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/src ${layer} ${hidden}
        "$<TARGET_PROPERTY:fenceline_${layer},INCLUDE_DIRECTORIES>"
        "$<TARGET_PROPERTY:fenceline_${hidden},INCLUDE_DIRECTORIES>")
  endforeach()
endfunction()

forbid(machine cat program)
forbid(assemble ir program)
forbid(ir compile program)
forbid(load cat explore solve)
forbid(explore load parse graph solve)
forbid(parse graph solve)
forbid(cat graph solve)
forbid(check graph solve explore machine)
forbid(fix graph solve)
forbid(compare graph solve report)
forbid(report graph solve check)
