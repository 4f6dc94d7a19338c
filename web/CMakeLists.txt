include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
find_program(ESBUILD esbuild REQUIRED)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

tally_library(web)
target_include_directories(tally_web PUBLIC ${PROJECT_SOURCE_DIR})

# Makes the file OUTPUT from ENTRY and what it imports.
file(GLOB_RECURSE browser_sources CONFIGURE_DEPENDS *.ts *.css tsconfig.json)
function(bundle output entry)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;DEPENDS")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/${entry} --outfile=${output} --bundle --minify
            --target=es2022 --log-level=warning ${arg_FLAGS}
    DEPENDS ${browser_sources} ${arg_DEPENDS}
    VERBATIM)
endfunction()

set(out ${CMAKE_CURRENT_BINARY_DIR})
bundle(${out}/elements.css elements/elements.css)
# The script has a size budget, so names that neither the DOM nor the API uses are shortened too.
set(own_names bind draw format fresh guess hear heard lost personal query queue readable reread root
              source)
list(JOIN own_names | own_names)
bundle(${out}/tally.js elements/main.ts DEPENDS ${out}/elements.css
       FLAGS --alias:minified-styles=./elements.css --loader:.css=text
             "--mangle-props=^(${own_names})$")
bundle(${out}/dashboard.js dashboard/main.ts)
bundle(${out}/dashboard.css dashboard/dashboard.css)
bundle(${out}/demo.js demo/main.ts)
bundle(${out}/demo.css demo/demo.css)

tally_embed(tally_web kElementsJs ${out}/tally.js)
tally_embed(tally_web kIconSvg common/icon.svg)
tally_embed(tally_web kDashboardHtml dashboard/index.html)
tally_embed(tally_web kDashboardJs ${out}/dashboard.js)
tally_embed(tally_web kDashboardCss ${out}/dashboard.css)
tally_embed(tally_web kChartJs ${CHART_JS})
tally_embed(tally_web kDemoHtml demo/index.html)
tally_embed(tally_web kDemoJs ${out}/demo.js)
tally_embed(tally_web kDemoCss ${out}/demo.css)
