#pragma once

#include <string>

namespace tenspool::gpu {

// A library opened with dlopen. It is never closed: GPU libraries leave threads and exit handlers behind.
class SharedLibrary {
 public:
  // Throws TSP_UNAVAILABLE with the loader's reason.
  explicit SharedLibrary(const std::string& file);

  // Where the loader found it.
  std::string Path() const;

  // Throws TSP_UNAVAILABLE if the symbol is missing.
  template <class Function>
  Function* Find(const char* name) const {
    return reinterpret_cast<Function*>(FindAddress(name));
  }

 private:
  void* FindAddress(const char* name) const;

  void* handle_;
};

}  // namespace tenspool::gpu

// Declares a member that points at a function of the SharedLibrary `library`, with the type that the vendor's
// header gives it. Headers rename functions to their versioned symbols by macro, which also expands here.
#define TSP_IMPORT(function) \
  decltype(::function)* function = library.Find<decltype(::function)>(TSP_QUOTE(function))
#define TSP_QUOTE(symbol) #symbol
