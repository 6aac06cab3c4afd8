#pragma once

#include <span>
#include <variant>

#include "kernel_launch.h"
#include "library_call.h"

namespace tenspool::gpu {

using Command = std::variant<KernelLaunch, LibraryCall>;

inline void Enqueue(std::span<Command> commands, const Bindings& bindings, vendor::Stream* stream) {
  for (Command& command : commands) {
    if (KernelLaunch* launch = std::get_if<KernelLaunch>(&command)) {
      launch->Bind(bindings);
      vendor::Launch(launch->call(), stream);
    } else {
      std::get<LibraryCall>(command).Enqueue(bindings, stream);
    }
  }
}

}  // namespace tenspool::gpu
