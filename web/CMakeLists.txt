include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
find_program(ESBUILD esbuild REQUIRED)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

tally_library(web)
target_include_directories(tally_web PUBLIC ${PROJECT_SOURCE_DIR})

# Bundles ENTRY with what it imports, and embeds the result as NAME.
file(GLOB_RECURSE browser_sources CONFIGURE_DEPENDS *.ts *.css)
function(embed_bundle name entry)
  cmake_path(GET entry EXTENSION extension)
  string(REPLACE .ts .js bundle ${CMAKE_CURRENT_BINARY_DIR}/${name}${extension})
  add_custom_command(
    OUTPUT ${bundle}
    COMMAND ${ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/${entry} --outfile=${bundle} --bundle --minify
            --target=es2022 --log-level=warning ${ARGN}
    DEPENDS ${browser_sources}
    VERBATIM)
  tally_embed(tally_web ${name} ${bundle})
endfunction()

embed_bundle(kElementsJs elements/main.ts)
tally_embed(tally_web kDashboardHtml dashboard/index.html)
tally_embed(tally_web kDemoHtml demo/index.html)
tally_embed(tally_web kChartJs ${CHART_JS})
