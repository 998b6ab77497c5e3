#pragma once

#include <string>
#include <vector>

#include "admin/input/source_text.h"

namespace regent {

/// What was repaired in one file. Each kind of repair makes one note, however often it was needed.
class Repairs {
 public:
  void note(TextOffset at, std::string_view what);
  /// In the file's order: "plan.json:3:58: ignored a trailing comma (and 2 more)".
  std::vector<std::string> lines(const SourceText& source) const;

 private:
  struct Kind {
    std::string what;
    TextOffset first = 0;
    std::size_t count = 0;
  };
  std::vector<Kind> kinds_;
};

/// `text` in double quotes for a message, cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace regent
