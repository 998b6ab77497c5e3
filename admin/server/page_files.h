#pragma once

#include <string_view>

namespace regent {

/// A file of the status page, which the build makes from page/.
struct PageFile {
  std::string_view path;
  std::string_view media_type;
  std::string_view content;
};

/// Null if no file is served at `path`.
const PageFile* page_file_at(std::string_view path);

}  // namespace regent
