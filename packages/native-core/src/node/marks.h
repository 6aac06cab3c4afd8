#pragma once

#include <node_api.h>

#include <functional>

#include "tenspool/tenspool.h"

namespace tenspool::node {

using ErrorMaker = std::function<napi_value(tsp_code, const char*)>;

// A promise that settles with the mark, which it takes over. It occupies one of libuv's threads meanwhile.
napi_value PromiseOf(napi_env env, tsp_mark* mark, ErrorMaker make_error);

}  // namespace tenspool::node
