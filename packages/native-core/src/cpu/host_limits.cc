#include "cpu/host_limits.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/error.h"

namespace tenspool::cpu {
namespace {

constexpr int kMostThreads = 1024;
constexpr double kUnlimited = 0x1p62;
const std::string kCgroups = "/sys/fs/cgroup";

// Empty if there is no such file.
std::string ReadSmallFile(const std::string& path) {
  std::string text(4096, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// The number after `label`, if there is one. No limit is spelled "max" or -1.
double NumberIn(const std::string& text, const std::string& label = "", double otherwise = kUnlimited) {
  const size_t start = text.find(label);
  double number = -1;
  if (start != std::string::npos) std::sscanf(text.c_str() + start + label.size(), "%lf", &number);
  return number < 0 ? otherwise : number;
}

// The tightest limit of the process's cgroup and its ancestors, in version 2.
template <class Read>
double CgroupLimit(Read read) {
  double limit = kUnlimited;
  const std::string groups = "\n" + ReadSmallFile("/proc/self/cgroup");
  const size_t line = groups.find("\n0::/");
  if (line == std::string::npos) return limit;
  for (std::string path = groups.substr(line + 4, groups.find('\n', line + 1) - line - 4);;
       path.resize(path.rfind('/'))) {
    limit = std::min(limit, read(kCgroups + path));
    if (path.empty()) return limit;
  }
}

double CgroupCores() {
  const double first_version = NumberIn(ReadSmallFile(kCgroups + "/cpu/cpu.cfs_quota_us")) /
                               NumberIn(ReadSmallFile(kCgroups + "/cpu/cpu.cfs_period_us"), "", 1);
  return std::min(first_version, CgroupLimit([](const std::string& folder) {
                    const std::string quota_and_period = ReadSmallFile(folder + "/cpu.max");
                    return NumberIn(quota_and_period) / NumberIn(quota_and_period, " ", 1);
                  }));
}

double CgroupMemory() {
  return std::min(
      NumberIn(ReadSmallFile(kCgroups + "/memory/memory.limit_in_bytes")),
      CgroupLimit([](const std::string& folder) { return NumberIn(ReadSmallFile(folder + "/memory.max")); }));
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
  return static_cast<int>(std::clamp<double>(std::ceil(CgroupCores()), 1, affine));
}

uint64_t AvailableMemory() {
  static const double quota = CgroupMemory();
  const std::string system = ReadSmallFile("/proc/meminfo");
  const double swap = 1024 * NumberIn(system, "SwapFree:", 0);
  const double resident = 1024 * NumberIn(ReadSmallFile("/proc/self/status"), "RssAnon:", 0);
  const double memory = std::min(1024 * NumberIn(system, "MemAvailable:"), quota - resident);
  return static_cast<uint64_t>(std::max(0.0, memory + swap));
}

}  // namespace tenspool::cpu
