# CPack runs this on the files of the Debian package. Debian wants the man page and the changelog compressed.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(COPY_FILE ${share}/doc/fenceline/CHANGELOG.md ${share}/doc/fenceline/changelog)
execute_process(COMMAND gzip -9n ${share}/man/man1/fenceline.1 ${share}/doc/fenceline/changelog
  COMMAND_ERROR_IS_FATAL ANY)
