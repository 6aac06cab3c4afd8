#pragma once

#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>

#include "tenspool/status.h"

namespace tenspool {

class Error : public std::runtime_error {
 public:
  Error(tsp_code code, const std::string& message) : std::runtime_error(message), code(code) {}

  const tsp_code code;
};

inline void Require(bool condition, const char* message) {
  if (!condition) throw Error(TSP_INVALID_ARGUMENT, message);
}

// Calls a C function whose last parameter is a tsp_error, and throws what it reports.
template <class Function, class... Arguments>
void Call(Function function, Arguments... arguments) {
  tsp_error error;
  error.message[0] = '\0';
  if (const tsp_code code = function(arguments..., &error); code != TSP_OK) throw Error(code, error.message);
}

// The reverse of Call: no exception crosses a C boundary.
template <class Body>
tsp_code Guard(tsp_error* error, Body body) noexcept {
  const auto report = [error](tsp_code code, const char* message) {
    std::snprintf(error->message, sizeof error->message, "%s", message);
    return code;
  };
  try {
    body();
    return TSP_OK;
  } catch (const Error& failure) {
    return report(failure.code, failure.what());
  } catch (const std::bad_alloc&) {
    return report(TSP_RESOURCE_EXHAUSTED, "The host is out of memory.");
  } catch (const std::exception& failure) {
    return report(TSP_INTERNAL, failure.what());
  }
}

}  // namespace tenspool
