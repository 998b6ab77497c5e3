#include "admin/rules/config_values.h"

#include <cstdlib>

#include "cluster/base/text.h"

namespace regent {

bool is_same_config_value(const std::string& shown, const std::string& value) {
  const auto plain = [](const std::string& text) {
    std::string letters = lower_case(text);
    std::erase(letters, ' ');
    return letters;
  };
  if (plain(shown) == plain(value)) return true;
  char* end = nullptr;
  const double number = std::strtod(value.c_str(), &end);
  return *end == '\0' && !value.empty() && number == std::strtod(shown.c_str(), nullptr);
}

}  // namespace regent
