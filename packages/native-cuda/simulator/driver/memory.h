// A device address is a host address with a tag in its top bits, so host code that follows one crashes.
#pragma once

#include <cstdint>

#include "driver/call.h"

namespace simulator {

struct Range {
  uintptr_t start = 0, end = 0;

  bool Holds(uintptr_t address, uint64_t bytes) const {
    return address >= start && address <= end && bytes <= end - address;
  }
};

// The live allocation of the card that holds a host address. Empty if there is none.
Range AllocationAt(const Card& card, uintptr_t host_address);

// The host address for a word that points into an allocation of the card. Any other word stays as it is.
uint64_t TranslateWord(const Card& card, uint64_t word);

// Ends the process unless the bytes lie within one live allocation of the card.
char* HostView(const Card& card, uint64_t device_address, uint64_t bytes);

}  // namespace simulator
