#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>

namespace tenspool::gpu {

// Files in one folder, which any number of threads and processes may share. It only ever saves time: an entry
// that cannot be read or written, or that is damaged, is a miss. Keys must be valid file names.
class DiskCache {
 public:
  // Keeps nothing unless the folder is this user's and nobody else can write to it, since entries are code.
  DiskCache(std::filesystem::path folder, uint64_t capacity_bytes);

  std::optional<std::string> Read(const std::string& key) const;
  void Write(const std::string& key, const std::string& value);
  std::string Describe() const;

 private:
  void DropLeastRecentlyUsed() const;

  const std::filesystem::path folder_;
  const uint64_t capacity_bytes_;
  const bool usable_;
  std::mutex mutex_;
  // Until the folder is measured again. Zero at first, as other processes may have filled it.
  uint64_t writable_bytes_ = 0;
};

}  // namespace tenspool::gpu
