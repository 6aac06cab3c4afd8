#include "driver/call.h"

namespace simulator {
namespace {

std::recursive_mutex mutex;
bool initialised = false;

}  // namespace

Call::Call(const char* name, Needs needs) : lock_(mutex) {
  Log(name);
  if (needs >= kInit && !initialised) Misuse(std::string(name) + " came before cuInit");
  if (needs >= kContext) CurrentCard();
  if (needs == kContextOutsideCapture && OpenCaptures() > 0)
    Misuse(std::string(name) + " is illegal during a capture");
}

void MarkInitialised() { initialised = true; }

int& OpenCaptures() {
  thread_local int count = 0;
  return count;
}

}  // namespace simulator
