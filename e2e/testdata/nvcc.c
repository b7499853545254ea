/* A Windows program that stands in for nvcc: it shows what it was given, and does as its first argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static BOOL WINAPI interrupted(DWORD event) {
  Sleep(300); /* A shim that ended at once would be gone by now. */
  ExitProcess(event == CTRL_C_EVENT ? 42 : 1);
}

int main(int argc, char **argv, char **env) {
  const char *order = argc > 1 ? argv[1] : "";
  char self[MAX_PATH];
  GetModuleFileNameA(NULL, self, sizeof self);
  printf("%s", self);
  for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
  printf("\n");
  if (!strcmp(order, "env")) while (*env) puts(*env++);
  if (!strcmp(order, "exit")) return atoi(argv[2]);
  if (!strcmp(order, "wait")) {
    SetConsoleCtrlHandler(NULL, FALSE);
    SetConsoleCtrlHandler(interrupted, TRUE);
    puts("waiting");
    fflush(stdout);
    Sleep(60000);
  }
  return 0;
}
