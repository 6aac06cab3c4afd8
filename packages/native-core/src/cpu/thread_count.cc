#include "cpu/thread_count.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "core/error.h"

namespace tenspool::cpu {
namespace {

constexpr int kMostThreads = 1024;

// Empty if there is no such file.
std::string ReadSmallFile(const std::string& path) {
  std::string text(4096, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// Reads "quota period"; no limit is spelled "max" or -1.
int CoresIn(const std::string& limit) {
  double quota = 0, period = 0;
  if (std::sscanf(limit.c_str(), "%lf %lf", &quota, &period) != 2 || quota <= 0 || period <= 0)
    return kMostThreads;
  return static_cast<int>(std::min<double>(std::ceil(quota / period), kMostThreads));
}

int CgroupCores() {
  const std::string root = "/sys/fs/cgroup";
  int cores =
      CoresIn(ReadSmallFile(root + "/cpu/cpu.cfs_quota_us") + ReadSmallFile(root + "/cpu/cpu.cfs_period_us"));
  const std::string groups = "\n" + ReadSmallFile("/proc/self/cgroup");
  const size_t line = groups.find("\n0::/");
  if (line == std::string::npos) return cores;
  // Each ancestor's limit holds too.
  std::string path = groups.substr(line + 4, groups.find('\n', line + 1) - line - 4);
  for (;; path.resize(path.rfind('/'))) {
    cores = std::min(cores, CoresIn(ReadSmallFile(root + path + "/cpu.max")));
    if (path.empty()) return cores;
  }
}

}  // namespace

int ThreadCount() {
  if (const char* given = std::getenv("TENSPOOL_THREADS"); given != nullptr && *given != '\0') {
    char* end = nullptr;
    const long count = std::strtol(given, &end, 10);
    if (*end == '\0' && count >= 1 && count <= kMostThreads) return static_cast<int>(count);
    throw Error(TSP_INVALID_ARGUMENT, "TENSPOOL_THREADS must be a whole number from 1 to " +
                                          std::to_string(kMostThreads) + ", got \"" + given + "\".");
  }
  cpu_set_t allowed;
  const int affine = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : kMostThreads;
  return std::min(affine, CgroupCores());
}

}  // namespace tenspool::cpu
