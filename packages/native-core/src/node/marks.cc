#include "node/marks.h"

#include <memory>

#include "node/values.h"

namespace tenspool::node {
namespace {

struct Waiter {
  std::unique_ptr<tsp_mark, decltype(&tsp_mark_release)> mark;
  ErrorMaker make_error;
  napi_deferred deferred = nullptr;
  napi_async_work work = nullptr;
  tsp_code code = TSP_OK;
  tsp_error error{};
};

void Wait(napi_env, void* data) {
  auto& waiter = *static_cast<Waiter*>(data);
  waiter.code = tsp_mark_wait(waiter.mark.get(), &waiter.error);
}

void Finish(napi_env env, napi_status, void* data) {
  const std::unique_ptr<Waiter> waiter(static_cast<Waiter*>(data));
  napi_delete_async_work(env, waiter->work);
  napi_value nothing = nullptr;
  napi_get_undefined(env, &nothing);
  if (waiter->code == TSP_OK) {
    napi_resolve_deferred(env, waiter->deferred, nothing);
  } else if (const napi_value error = waiter->make_error(waiter->code, waiter->error.message)) {
    napi_reject_deferred(env, waiter->deferred, error);
  }
}

}  // namespace

napi_value PromiseOf(napi_env env, tsp_mark* mark, ErrorMaker make_error) {
  auto waiter = std::make_unique<Waiter>(Waiter{{mark, tsp_mark_release}, std::move(make_error)});
  napi_value promise = nullptr;
  Check(napi_create_promise(env, &waiter->deferred, &promise));
  Check(napi_create_async_work(env, nullptr, Make<const char*>(env, "tenspool"), Wait, Finish, waiter.get(),
                               &waiter->work));
  Check(napi_queue_async_work(env, waiter->work));
  waiter.release();
  return promise;
}

}  // namespace tenspool::node
