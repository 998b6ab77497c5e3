#include "cluster/sys/program_path.h"

#include "cluster/base/text.h"

namespace regent {

std::filesystem::path program_folder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

Result<std::string> broker_program() {
  const std::filesystem::path program = program_folder() / "regent-broker";
  std::error_code ignored;
  if (std::filesystem::exists(program, ignored)) return program.string();
  return fail(ErrorCode::failed,
              "this command needs regent-broker, and there is none beside regent in {}. The "
              "portable regent manages running clusters only; Regent's Debian package has both "
              "programs",
              printable(program.parent_path().string()));
}

}  // namespace regent
