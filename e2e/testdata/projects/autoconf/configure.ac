AC_INIT([p], [1])
AC_PROG_CXX
AC_PATH_PROG([NVCC], [nvcc])
AS_IF([pkg-config --exists cudart], [], [AC_MSG_ERROR([no cudart])])
AC_SUBST([CUDART], [$(pkg-config --cflags --libs cudart)])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
