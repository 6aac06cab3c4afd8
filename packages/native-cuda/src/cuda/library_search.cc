#include "cuda/library_search.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "cuda/driver.h"
#include "environment.h"
#include "error.h"

namespace tenspool::gpu::cuda {
namespace {

constexpr int kOldestMajor = 12;

std::vector<std::string> FoldersIn(const char* variable) {
  const std::string list = EnvironmentVariable(variable);
  std::vector<std::string> folders;
  for (const auto folder : std::views::split(list, ':')) {
    if (!folder.empty()) folders.emplace_back(folder.begin(), folder.end());
  }
  return folders;
}

// Python environments: those that are active, those on the PATH, and the user's own.
std::vector<std::string> PythonPrefixes() {
  std::vector<std::string> prefixes = FoldersIn("VIRTUAL_ENV");
  for (const std::string& prefix : FoldersIn("CONDA_PREFIX")) prefixes.push_back(prefix);
  for (const std::string& folder : FoldersIn("PATH")) {
    if (folder.starts_with('/') && access((folder + "/python3").c_str(), X_OK) == 0)
      prefixes.push_back(folder + "/..");
  }
  for (const std::string& home : FoldersIn("HOME")) prefixes.push_back(home + "/.local");
  prefixes.push_back("/usr/local");
  return prefixes;
}

// Each ends in a slash, or is empty for the loader's own search.
std::vector<std::string> SearchedFolders() {
  std::vector<std::string> folders;
  for (const std::string& chosen : FoldersIn("TENSPOOL_CUDA_LIBRARIES")) folders.push_back(chosen + '/');
  if (!folders.empty()) return folders;

  const auto add = [&](const std::string& pattern) {
    for (const std::string& folder : Glob(pattern)) folders.push_back(folder + '/');
  };
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    for (const std::string& root : FoldersIn(variable)) {
      folders.insert(folders.end(), {root + "/lib64/", root + "/lib/"});
    }
  }
  folders.emplace_back();
  add("/usr/local/cuda/lib64");
  add("/usr/local/cuda-*/lib64");
  add("/opt/cuda/lib64");
  for (const std::string& prefix : PythonPrefixes()) add(prefix + "/lib/python3*/*-packages/nvidia/*/lib");
  return folders;
}

std::string Cure(const ToolkitLibrary& library, int major) {
  const std::string number = std::to_string(major);
  // From CUDA 13, pip's packages carry the version in their own instead of in their name.
  const std::string pip = library.pip_package + (major == 12 ? "-cu12" : "==" + number + ".*");
  return "Install the CUDA " + number + " toolkit, or run `pip install '" + pip +
         "'` or `conda install -c conda-forge " + library.conda_package + " cuda-version=" + number +
         "`, or name its folder in TENSPOOL_CUDA_LIBRARIES.";
}

}  // namespace

void OpenToolkitLibrary(const ToolkitLibrary& library,
                        const std::function<void(const SharedLibrary&)>& accept) {
  // A library makes code that needs a driver of its own major version or later.
  const int newest = std::min(library.newest_major, driver().version / 1000);
  const std::vector<std::string> folders = SearchedFolders();
  std::string reason = std::string(library.file) + '.' + std::to_string(newest) + " was not found";
  for (int major = newest; major >= kOldestMajor; --major) {
    for (const std::string& folder : folders) {
      const std::string path = folder + library.file + '.' + std::to_string(major);
      bool exists = !folder.empty() && access(path.c_str(), F_OK) == 0;
      if (!exists && !folder.empty()) continue;
      try {
        const SharedLibrary opened(path);
        exists = true;
        return accept(opened);
      } catch (const Error& error) {
        if (error.code() == TSP_RESOURCE_EXHAUSTED) throw;
        if (exists) reason = error.what();
      }
    }
  }
  throw Error(TSP_UNAVAILABLE, std::string(library.name) + " cannot be used (" + reason + "), so " +
                                   library.consequence + ". " + Cure(library, newest));
}

std::vector<std::string> Glob(const std::string& pattern) {
  glob_t matches{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  globfree(&matches);
  std::ranges::sort(paths, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
  return paths;
}

}  // namespace tenspool::gpu::cuda
