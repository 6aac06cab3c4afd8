#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "vendor.h"

namespace tenspool::gpu {

struct Kernel {
  vendor::Owned<vendor::Module> module;  // Null for a built-in kernel.
  vendor::Function* function;
};

// Turns source into loaded kernels, by the cheapest way: loaded already, built in, on disk, or compiled.
class KernelStore {
 public:
  KernelStore(const vendor::Card& card, vendor::Stream* stream) : card_(card), stream_(stream) {}

  // One kernel per source. Those that need compiling are compiled in parallel.
  std::vector<std::shared_ptr<const Kernel>> Load(const std::vector<const char*>& sources);

  // Opens the compiler on first use.
  const vendor::Compiler& compiler();

 private:
  struct Missing {
    std::string digest;
    const char* source;
  };

  vendor::Function* FindBuiltin(const std::string& digest);
  void CompileAndLoad(const std::vector<Missing>& missing);
  void UnloadUnused();

  const vendor::Card& card_;
  vendor::Stream* const stream_;
  vendor::Owned<vendor::Module> builtin_module_;
  bool builtins_unusable_ = false;
  std::unique_ptr<vendor::Compiler> compiler_;
  std::unordered_map<std::string, std::shared_ptr<const Kernel>> loaded_;
};

// Where compiled kernels are kept between runs, or why they are not.
std::string DescribeKernelCache();

}  // namespace tenspool::gpu
