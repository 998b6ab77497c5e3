#include "cluster/base/check.h"

#include <cstdio>
#include <cstdlib>

namespace regent {
namespace {
void (*failure_hook)() = nullptr;
}

void on_check_failure(void (*hook)()) { failure_hook = hook; }

void check_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: internal check failed: %s\n", file, line, condition);
  if (failure_hook != nullptr) failure_hook();
  std::abort();
}

}  // namespace regent
