import * as tp from "tenspool";
import { expect } from "vitest";

/** The elements in row-major order, as plain numbers. */
export function numbers(x) {
  return Array.from(x.toTypedArray(), Number);
}

/** Within `tolerance` of each expected value, relative to it once it is above 1. NaN must meet NaN. */
export function expectClose(actual, expected, tolerance = 1e-5) {
  if (expected instanceof tp.Tensor)
    expect([actual.dtype, actual.shape]).toEqual([expected.dtype, expected.shape]);
  const got = numbers(actual);
  const wanted = expected instanceof tp.Tensor ? numbers(expected) : [expected].flat(Infinity);
  expect(got.length).toBe(wanted.length);
  const isClose = (value, at) =>
    Number.isFinite(wanted[at])
      ? Math.abs(value - wanted[at]) <= tolerance * Math.max(1, Math.abs(wanted[at]))
      : Object.is(value, wanted[at]);
  const at = got.findIndex((value, position) => !isClose(value, position));
  if (at >= 0) expect.fail(`Element ${at} of [${actual.shape}] is ${got[at]}, and should be ${wanted[at]}.`);
}

/** The message of the TenspoolError that `action` throws by the time the device has finished its work. */
export function failure(action) {
  try {
    action();
    tp.synchronize();
  } catch (error) {
    if (!(error instanceof tp.TenspoolError)) throw error;
    expect(error.message.split(":")[0]).toBe(error.code);
    return error.message;
  }
  return expect.fail("Nothing was thrown.");
}
