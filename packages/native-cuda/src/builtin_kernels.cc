#include "builtin_kernels.h"

#include <algorithm>
#include <string_view>

// The image goes in the vendor's standard section, where its tools and package auditors look.
asm(".pushsection " TSP_IMAGE_SECTION
    ", \"a\"\n"
    ".balign 8\n"
    "tsp_builtin_image: .incbin \"" TSP_IMAGE_FILE
    "\"\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char tsp_builtin_image[];

namespace tenspool::gpu {
namespace {

// Sorted. Characters rather than pointers, which the loader would have to relocate.
constexpr char kDigests[][65] = {
#include "digests.inc"
};

}  // namespace

const void* BuiltinImage() { return tsp_builtin_image; }

const char* BuiltinTargets() { return TSP_IMAGE_TARGETS; }

std::optional<std::string> BuiltinKernelName(const std::string& digest) {
  const bool found =
      std::binary_search(std::begin(kDigests), std::end(kDigests), digest, std::less<std::string_view>{});
  return found ? std::optional("tenspool_" + digest.substr(0, 16)) : std::nullopt;
}

}  // namespace tenspool::gpu
