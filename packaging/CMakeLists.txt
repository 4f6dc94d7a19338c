include(GNUInstallDirs)

# The program describes itself, so neither the manual nor completion can fall behind it.
function(generate file)
  add_custom_command(OUTPUT ${file} COMMAND tally ${ARGN} > ${file} DEPENDS tally VERBATIM)
endfunction()
generate(tally.1 manual)
generate(tally.bash completion bash)
generate(_tally completion zsh)
add_custom_target(manual ALL DEPENDS tally.1 tally.bash _tally)
add_dependencies(tests manual)

set(built ${CMAKE_CURRENT_BINARY_DIR})
install(PROGRAMS $<TARGET_FILE:tally> TYPE BIN)
install(FILES ${built}/tally.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${built}/tally.bash RENAME tally
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${built}/_tally DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
# systemd looks here under both /usr and /usr/local, and finds the program in either.
install(FILES tally.service DESTINATION lib/systemd/system)
install(FILES ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
