#include "core/plugins.h"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "core/error.h"
#include "cpu/cpu_plugin.h"

namespace tenspool {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string, const tsp_plugin*> plugins{{cpu::Plugin().kind, &cpu::Plugin()}};
};

// Never destroyed: a worker thread may outlive the process's exit handlers.
Registry& Plugins() {
  static Registry* registry = new Registry;
  return *registry;
}

}  // namespace

const tsp_plugin& LoadPlugin(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(TSP_NOT_FOUND, std::string("Cannot load the plugin: ") + dlerror());
  const auto entry = reinterpret_cast<decltype(&tsp_plugin_entry)>(dlsym(library, "tsp_plugin_entry"));
  const tsp_plugin* plugin = entry == nullptr ? nullptr : entry();
  if (plugin == nullptr) {
    throw Error(TSP_INVALID_ARGUMENT, path + " is not a device plugin: it has no tsp_plugin_entry.");
  }
  if (plugin->abi_version != TSP_PLUGIN_ABI_VERSION) {
    throw Error(TSP_FAILED_PRECONDITION, path + " is for plugin ABI " + std::to_string(plugin->abi_version) +
                                             ", but this core has " + std::to_string(TSP_PLUGIN_ABI_VERSION) +
                                             ". Install the same version of both.");
  }
  const std::lock_guard lock(Plugins().mutex);
  if (Plugins().plugins.emplace(plugin->kind, plugin).first->second != plugin) {
    throw Error(TSP_FAILED_PRECONDITION, std::string("Another plugin already serves ") + plugin->kind + ".");
  }
  return *plugin;
}

const tsp_plugin& FindPlugin(const std::string& kind) {
  const std::lock_guard lock(Plugins().mutex);
  const auto found = Plugins().plugins.find(kind);
  if (found == Plugins().plugins.end()) throw Error(TSP_NOT_FOUND, "No loaded plugin serves " + kind + ".");
  return *found->second;
}

}  // namespace tenspool
