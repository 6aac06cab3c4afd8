"""The training workloads' models in JAX, as functions from weights and a batch to logits."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax
from protocol import GPT_HEADS, GPT_LAYERS, MIXED_PRECISION

Weights = dict[str, Array]

PRODUCTS = jnp.bfloat16 if MIXED_PRECISION else jnp.float32


def linear(weights: Weights, prefix: str, x: Array) -> Array:
    weight, bias = (weights[prefix + name].astype(PRODUCTS) for name in ("weight", "bias"))
    return x.astype(PRODUCTS) @ weight.T + bias


def norm(weights: Weights, prefix: str, x: Array) -> Array:
    return jax.nn.standardize(x, epsilon=1e-5) * weights[f"{prefix}weight"] + weights[f"{prefix}bias"]


def mlp(weights: Weights, x: Array) -> Array:
    for prefix in ("0.", "2."):
        x = jax.nn.relu(linear(weights, prefix, x))
    return linear(weights, "4.", x)


def cnn(weights: Weights, x: Array) -> Array:
    # Channels go last, as is usual in JAX.
    x, pool = x.transpose(0, 2, 3, 1), (1, 2, 2, 1)
    for layer in (0, 3):
        layouts = ("NHWC", "OIHW", "NHWC")
        x = lax.conv_general_dilated(
            x, weights[f"{layer}.weight"], (1, 1), "VALID", dimension_numbers=layouts
        )
        x = lax.reduce_window(
            jax.nn.relu(x + weights[f"{layer}.bias"]), -jnp.inf, lax.max, pool, pool, "VALID"
        )
    return linear(weights, "7.", x.transpose(0, 3, 1, 2).reshape(len(x), -1))


def gpt(weights: Weights, tokens: Array) -> Array:
    x = weights["tokens.weight"][tokens] + weights["positions.weight"]
    for layer in range(GPT_LAYERS):
        block = f"blocks.{layer}."
        projected = linear(weights, f"{block}attention.in_proj_", norm(weights, f"{block}norm1.", x))
        heads = jnp.split(projected.reshape(*tokens.shape, 3 * GPT_HEADS, -1), 3, axis=2)
        attended = jax.nn.dot_product_attention(*heads, is_causal=True)
        x += linear(weights, f"{block}attention.out_proj.", attended.reshape(x.shape))
        hidden = linear(weights, f"{block}mlp.0.", norm(weights, f"{block}norm2.", x))
        x += linear(weights, f"{block}mlp.2.", jax.nn.gelu(hidden, approximate=True))
    return linear(weights, "head.", norm(weights, "norm.", x))


MODELS: dict[str, Callable[[Weights, Array], Array]] = {"mlp": mlp, "cnn": cnn, "gpt": gpt}
