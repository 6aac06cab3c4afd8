#include "sha256.h"

#include <array>
#include <bit>
#include <cstdint>

namespace tenspool::gpu {
namespace {

// FIPS 180-4 defines the constants as the first 32 bits after the point of a root of each prime.
template <size_t kCount>
constexpr std::array<uint32_t, kCount> RootsOfPrimes(int degree) {
  std::array<uint32_t, kCount> fractions{};
  uint64_t prime = 1;
  for (uint32_t& fraction : fractions) {
    uint64_t divisor;
    do {
      ++prime;
      for (divisor = 2; prime % divisor != 0;) ++divisor;
    } while (divisor != prime);
    uint64_t root = 0;
    for (uint64_t bit = uint64_t{1} << 36; bit != 0; bit >>= 1) {
      __uint128_t power = 1;
      for (int factor = 0; factor < degree; ++factor) power *= root | bit;
      if (power <= __uint128_t{prime} << (32 * degree)) root |= bit;
    }
    fraction = static_cast<uint32_t>(root);
  }
  return fractions;
}

using State = std::array<uint32_t, 8>;
constexpr State kInitialState = RootsOfPrimes<8>(2);
constexpr auto kRoundConstants = RootsOfPrimes<64>(3);
constexpr size_t kBlockBytes = 64;

void Absorb(State& state, const char* block) {
  using std::rotr;
  uint32_t words[64] = {};
  for (size_t byte = 0; byte < kBlockBytes; ++byte) {
    words[byte / 4] = words[byte / 4] << 8 | static_cast<uint8_t>(block[byte]);
  }
  for (int round = 16; round < 64; ++round) {
    const uint32_t early = words[round - 15], late = words[round - 2];
    words[round] = words[round - 16] + (rotr(early, 7) ^ rotr(early, 18) ^ early >> 3) + words[round - 7] +
                   (rotr(late, 17) ^ rotr(late, 19) ^ late >> 10);
  }
  State mixed = state;
  for (int round = 0; round < 64; ++round) {
    const auto [a, b, c, d, e, f, g, h] = mixed;
    const uint32_t choice = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) +
                            kRoundConstants[round] + words[round];
    const uint32_t majority = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    mixed = {choice + majority, a, b, c, d + choice, e, f, g};
  }
  for (size_t word = 0; word < state.size(); ++word) state[word] += mixed[word];
}

}  // namespace

std::string Sha256(std::string_view message) {
  std::string padded(message);
  padded += '\x80';
  padded.resize((padded.size() + 8 + kBlockBytes - 1) / kBlockBytes * kBlockBytes - 8);
  for (int shift = 56; shift >= 0; shift -= 8)
    padded += static_cast<char>(uint64_t{message.size()} * 8 >> shift);

  State state = kInitialState;
  for (size_t start = 0; start < padded.size(); start += kBlockBytes) Absorb(state, &padded[start]);
  std::string digits;
  for (const uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) digits += "0123456789abcdef"[word >> shift & 15];
  }
  return digits;
}

}  // namespace tenspool::gpu
