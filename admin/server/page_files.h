#pragma once

#include <span>
#include <string_view>

namespace regent {

/// A file of the status page, which the build makes from page/.
struct PageFile {
  std::string_view path;
  std::string_view media_type;
  std::string_view content;
};

std::span<const PageFile> status_page_files();

}  // namespace regent
