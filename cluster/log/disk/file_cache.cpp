#include "cluster/log/disk/file_cache.h"

#include "cluster/log/disk/files.h"

namespace regent {

Result<File*> FileCache::get(const std::string& path) {
  if (const auto found = by_path_.find(path); found != by_path_.end()) {
    entries_.splice(entries_.end(), entries_, found->second);
  } else {
    if (entries_.size() >= capacity) close_oldest();
    auto opened = disk_.open(path, IfMissing::fail);
    if (failed_with(opened, ErrorCode::io_error) && !entries_.empty()) {
      forget("");  // The process may have run out of descriptors.
      opened = disk_.open(path, IfMissing::fail);
    }
    if (!opened) return opened.error();
    const auto entry = entries_.insert(entries_.end(), {path, std::move(*opened)});
    by_path_[entry->path] = entry;
  }
  entries_.back().last_use = ++uses_;
  if (!sweep_) close_idle_later();
  return entries_.back().file.get();
}

void FileCache::forget(const std::string& prefix) {
  auto found = by_path_.lower_bound(prefix);
  while (found != by_path_.end() && found->first.starts_with(prefix)) {
    const auto entry = found->second;
    found = by_path_.erase(found);
    entries_.erase(entry);
  }
}

void FileCache::close_oldest() {
  by_path_.erase(entries_.front().path);
  entries_.pop_front();
}

void FileCache::close_idle_later() {
  sweep_ = loop_.after(idle_period, [this, before = uses_] {
    while (!entries_.empty() && entries_.front().last_use <= before) close_oldest();
    if (entries_.empty()) return sweep_.reset();
    close_idle_later();
  });
}

}  // namespace regent
