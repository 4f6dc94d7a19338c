# Run as a script, this file writes the source for one embedded file. A string literal compiles
# many times faster than a list of bytes.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} hex HEX)
  file(SIZE ${INPUT} size)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
  file(WRITE ${OUTPUT} "#include <string_view>
namespace tally {
extern constexpr std::string_view ${NAME}(\"${escaped}\", ${size});
}
")
  return()
endif()

include_guard(GLOBAL)

# tally_embed(TARGET NAME FILE)
#
# Compiles the bytes of FILE, which may be generated in this folder, into TARGET. To use them,
# declare `extern const std::string_view NAME;` in the namespace tally.
function(tally_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()
