#include "cli/broker_process/command_line.h"

#include <filesystem>

#include "cluster/base/text.h"
#include "cluster/sys/process_environment.h"
#include "cluster/sys/user_files.h"

namespace regent {

Result<ServerProperties> read_broker_command_line(const std::vector<std::string>& words) {
  constexpr std::string_view joined_override = "--override=";
  ServerProperties properties;
  std::vector<std::string> files;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with(joined_override)) {
      properties.overrides.push_back(word->substr(joined_override.size()));
    } else if (*word == "--override") {
      properties.overrides.push_back(word + 1 == words.end() ? "" : *++word);
    } else if (files.empty() && !word->starts_with("--")) {
      files.push_back(*word);
    } else {
      return fail(ErrorCode::invalid_usage, "unexpected argument '{}'\n{}", printable(*word),
                  broker_usage);
    }
  }
  if (files.empty()) return fail(ErrorCode::invalid_usage, "no file is named\n{}", broker_usage);
  REGENT_ASSIGN(text, read_saved_text(files.front()));
  properties.file_name = files.front();
  properties.bytes = std::move(text);
  std::error_code ignored;
  properties.working_directory = std::filesystem::current_path(ignored);
  properties.environment = process_environment();
  return properties;
}

}  // namespace regent
