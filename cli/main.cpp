#include <nss.h>
#include <sys/auxv.h>

#include "cli/framework/program.h"

int main(int argc, char** argv) {
  // The portable program has no dynamic loader. It would crash in another glibc's name service
  // modules, so it keeps to the two that are built in.
  if (::getauxval(AT_BASE) == 0) {
    ::__nss_configure_lookup("hosts", "files dns");
    ::__nss_configure_lookup("passwd", "files");
  }
  return regent::run_program(regent::all_commands(), {argv, argv + argc});
}
