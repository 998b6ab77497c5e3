#include <cstdlib>
#include <fstream>

#include "cluster/base/logging.h"
#include "tests/fuzz/targets.h"

/// Writes the seeds into the folder that REGENT_FUZZ_SEEDS names. Without one, this is a replay,
/// which shows the log.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* folder = std::getenv("REGENT_FUZZ_SEEDS");
  if (folder == nullptr) {
    regent::set_log_sink(
        [](regent::LogLevel, std::string_view line) { fmt::print(stderr, "{}\n", line); });
    return 0;
  }
  int number = 0;
  for (const regent::Bytes& seed : regent::fuzz::REGENT_FUZZ_TARGET.seeds()) {
    std::ofstream(fmt::format("{}/seed-{}", folder, number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  regent::fuzz::REGENT_FUZZ_TARGET.run({data, size});
  return 0;
}
