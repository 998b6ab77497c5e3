#include "cli/framework/program.h"

int main(int argc, char** argv) {
  return regent::run_program(regent::all_commands(), {argv, argv + argc});
}
