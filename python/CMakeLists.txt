# The native files of the Python package, which make up the component `python`.
add_subdirectory(native)

install(TARGETS TilewrightStandalone _native
        DESTINATION tilewright COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS standalone-tilewright standalone-tilewright-opt standalone-tilewright-run
        DESTINATION tilewright/bin COMPONENT python EXCLUDE_FROM_ALL)
install(FILES tilewright.pth DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
add_custom_target(tilewright-python
  DEPENDS _native standalone-tilewright standalone-tilewright-opt standalone-tilewright-run)
