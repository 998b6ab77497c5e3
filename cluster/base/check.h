#pragma once

namespace regent {

[[noreturn]] void check_failed(const char* condition, const char* file, int line);

/// Runs before a failed check aborts, so that the simulator can print its seed.
void on_check_failure(void (*hook)());

}  // namespace regent

/// Aborts on a bug of ours, in every build type. Bad input and failed I/O get a Result instead.
#define REGENT_CHECK(...) \
  ((__VA_ARGS__) ? void() : ::regent::check_failed(#__VA_ARGS__, __FILE__, __LINE__))
