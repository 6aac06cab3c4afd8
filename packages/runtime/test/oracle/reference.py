"""Answers one JSON line with another: the inputs that it drew for each case, and what PyTorch or NumPy gives."""

import base64
import json
import string
import sys
import traceback
from typing import Any

import numpy as np
import torch

Json = dict[str, Any]
HALVES = ("float16", "bfloat16")
NAMES = {"np": np, "torch": torch, "F": torch.nn.functional}


def carrier(dtype: str) -> str:
    """Half types travel, and are computed with, as float32."""
    return "float32" if dtype in HALVES else dtype


def rounded(values: np.ndarray, dtype: str) -> np.ndarray:
    values = np.array(values, dtype=carrier(dtype), order="C")
    return torch.from_numpy(values).to(getattr(torch, dtype)).float().numpy() if dtype in HALVES else values


def encode(values: np.ndarray, dtype: str) -> Json:
    data = base64.b64encode(rounded(values, dtype).tobytes()).decode()
    return {"dtype": dtype, "carrier": carrier(dtype), "shape": np.shape(values), "data": data}


def special_values(dtype: str) -> np.ndarray:
    if dtype == "bool":
        return np.array([False, True])
    if "int" in dtype:
        limits = np.iinfo(dtype)
        wanted = [limits.min, limits.min + 1, -7, -1, 0, 1, 2, 7, limits.bits, limits.max - 1, limits.max]
        return np.array([value for value in wanted if value >= limits.min], dtype=dtype)
    limits = torch.finfo(getattr(torch, dtype))
    sizes = [0.0, limits.tiny / 4, limits.tiny, 0.5, 1, 1.5, 2, 2.5, 100, limits.max, np.inf]
    return rounded(np.array([np.nan, *sizes, *(-size for size in sizes)]), dtype)


def draw(
    random: np.random.Generator, dtype: str, shape: Any, limits: list[float] | None = None
) -> np.ndarray:
    if dtype == "bool":
        return np.array(random.random(shape) < 0.5)
    if "int" in dtype:
        low, high = np.ceil(limits or (-9, 10)).astype(int)
        return rounded(random.integers(max(low, np.iinfo(dtype).min), high, shape), dtype)
    real, imaginary = random.uniform(*(limits or (-3, 3)), (2, *shape))
    return rounded(real + 1j * imaginary if "complex" in dtype else real, dtype)


def stored_values(random: np.random.Generator, spec: Json, position: int) -> np.ndarray:
    dtype = spec["dtype"]
    if spec["specials"] == "crossed":
        return special_values(dtype).reshape(-1, *[1] * (position + 1))
    values = draw(random, dtype, spec["stored"], spec.get("range"))
    if spec["specials"] == "scattered":
        # The greatest floats are left out: whether a sum of them overflows depends on its order.
        pool = special_values(dtype)
        if "float" in dtype:
            pool = pool[~np.isfinite(pool) | (np.abs(pool) <= 100)]
        return np.where(random.random(values.shape) < 0.25, random.choice(pool, values.shape), values)
    return values


def evaluate(expression: str, inputs: list[Any]) -> list[Any]:
    result = eval(expression, {**NAMES, **dict(zip(string.ascii_lowercase, inputs, strict=False))})
    return list(result) if isinstance(result, tuple | list) else [result]


def dtype_of(value: Any) -> str:
    return str(value.dtype).removeprefix("torch.")


def as_array(value: Any) -> np.ndarray:
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    return value.detach().to(getattr(torch, carrier(dtype_of(value)))).resolve_conj().resolve_neg().numpy()


def result_dtypes(case: Json, inputs: list[Any], outputs: list[Any]) -> list[str]:
    dtypes = [spec["dtype"] for spec in case["inputs"]]
    half = next((dtype for dtype in dtypes if dtype in HALVES), None)
    if half is not None and case["library"] == "torch":
        try:
            narrow = [x.detach().to(getattr(torch, dtype)) for x, dtype in zip(inputs, dtypes, strict=True)]
            return [dtype_of(output) for output in evaluate(case["expression"], narrow)]
        except RuntimeError:
            pass  # PyTorch lacks some half kernels for the CPU.
    return [half if half and dtype_of(output) == "float32" else dtype_of(output) for output in outputs]


def gradients(
    random: np.random.Generator, case: Json, inputs: list[Any], outputs: list[Any], dtypes: list[str]
) -> Json:
    seeds = {
        at: draw(random, dtypes[at], tuple(output.shape))
        for at, output in enumerate(outputs)
        if output.is_floating_point() or output.is_complex()
    }
    for at, seed in seeds.items():
        if outputs[at].requires_grad:
            outputs[at].backward(torch.tensor(seed, dtype=outputs[at].dtype), retain_graph=True)
    return {
        "cotangents": [encode(seeds[at], dtype) if at in seeds else None for at, dtype in enumerate(dtypes)],
        "gradients": [
            encode(as_array(torch.zeros_like(x) if x.grad is None else x.grad), spec["dtype"])
            if x.requires_grad
            else None
            for x, spec in zip(inputs, case["inputs"], strict=True)
        ],
    }


def answer(case: Json, seed: int) -> Json:
    random = np.random.default_rng(seed)
    specs = case["inputs"]
    stored = [stored_values(random, spec, position) for position, spec in enumerate(specs)]
    inputs: list[Any] = [
        np.array(eval(spec["view"], {"np": np, "x": x, "shape": spec["shape"]}), order="C")
        for x, spec in zip(stored, specs, strict=True)
    ]
    if case["library"] == "torch":
        inputs = [
            torch.from_numpy(x).requires_grad_(case["gradients"] and x.dtype.kind in "fc") for x in inputs
        ]
    outputs = evaluate(case["expression"], inputs)
    dtypes = result_dtypes(case, inputs, outputs)
    return {
        "stored": [encode(x, spec["dtype"]) for x, spec in zip(stored, specs, strict=True)],
        "outputs": [encode(as_array(output), dtype) for output, dtype in zip(outputs, dtypes, strict=True)],
        **(gradients(random, case, inputs, outputs, dtypes) if case["gradients"] else {}),
    }


def answer_or_error(case: Json, seed: int) -> Json:
    try:
        return answer(case, seed)
    except Exception:  # noqa: BLE001 (a row may hold any expression, and its test reports the error)
        return {"error": traceback.format_exc(limit=-1)}


if __name__ == "__main__":
    torch.set_num_threads(1)
    for line in sys.stdin:
        print(
            json.dumps([answer_or_error(case, seed) for seed, case in enumerate(json.loads(line))]),
            flush=True,
        )
