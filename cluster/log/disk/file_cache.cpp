#include "cluster/log/disk/file_cache.h"

#include <algorithm>

#include "cluster/log/disk/files.h"

namespace regent {

Result<File*> FileCache::get(const std::string& path) {
  auto found = entries_.find(path);
  if (found == entries_.end()) {
    if (entries_.size() >= capacity) {
      entries_.erase(std::ranges::min_element(
          entries_, {}, [](const auto& entry) { return entry.second.last_use; }));
    }
    auto opened = disk_.open(path, IfMissing::fail);
    if (failed_with(opened, ErrorCode::io_error) && !entries_.empty()) {
      entries_.clear();  // The process may have run out of descriptors.
      opened = disk_.open(path, IfMissing::fail);
    }
    if (!opened) return opened.error();
    found = entries_.emplace(path, Entry{std::move(*opened)}).first;
  }
  found->second.last_use = ++uses_;
  if (!sweep_) close_idle_later();
  return found->second.file.get();
}

void FileCache::forget(const std::string& prefix) {
  auto entry = entries_.lower_bound(prefix);
  while (entry != entries_.end() && entry->first.starts_with(prefix)) entry = entries_.erase(entry);
}

void FileCache::close_idle_later() {
  sweep_ = loop_.after(idle_period, [this, before = uses_] {
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.last_use <= before; });
    if (entries_.empty()) return sweep_.reset();
    close_idle_later();
  });
}

}  // namespace regent
