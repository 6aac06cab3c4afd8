#pragma once

#include <stdexcept>
#include <string>

#include "tenspool/status.h"

namespace tenspool::gpu {

// The only exception thrown on purpose. None crosses the plugin's C interface.
class Error : public std::runtime_error {
 public:
  Error(tsp_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  tsp_code code() const { return code_; }

 private:
  tsp_code code_;
};

}  // namespace tenspool::gpu
