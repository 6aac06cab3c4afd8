// What gathers and scatters share. Included inside a target's namespace.
#pragma once

HWY_INLINE int64_t Clamped(int64_t index, int64_t size) { return HWY_MAX(0, HWY_MIN(index, size - 1)); }

// Whole rows are the common case, and are moved on lanes.
HWY_INLINE bool AddressesOneRow(int64_t step, const int64_t* indices, int64_t count) {
  if (step != 1) return false;
  int64_t differences = 0;
  for (int64_t i = 0; i < count; ++i) differences |= indices[i] ^ indices[0];
  return differences == 0;
}
