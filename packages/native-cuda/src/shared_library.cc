#include "shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include "error.h"

namespace tenspool::gpu {

SharedLibrary::SharedLibrary(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (!handle_) throw Error(TSP_UNAVAILABLE, dlerror());
}

std::string SharedLibrary::Path() const {
  link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "an unknown path";
}

void* SharedLibrary::FindAddress(const char* name) const {
  void* address = dlsym(handle_, name);
  if (!address) throw Error(TSP_UNAVAILABLE, Path() + " lacks " + name);
  return address;
}

}  // namespace tenspool::gpu
