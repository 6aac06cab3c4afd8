#pragma once

#include "cpu/job.h"

namespace tenspool::cpu {

// Computes a region of the result, whose major index runs over the rows of all matrices of the batch.
void MultiplyRegion(const Product& product, void* const* slots, const Region& region);

const char* BlasDescription();

}  // namespace tenspool::cpu
