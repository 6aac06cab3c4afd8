"""The training workloads' models in PyTorch, as functions from weights and a batch to logits."""

from collections.abc import Callable

from protocol import GPT_HEADS, GPT_LAYERS
from torch import Tensor
from torch.nn import functional

Weights = dict[str, Tensor]


def linear(weights: Weights, prefix: str, x: Tensor) -> Tensor:
    return functional.linear(x, weights[f"{prefix}weight"], weights[f"{prefix}bias"])


def norm(weights: Weights, prefix: str, x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], weights[f"{prefix}weight"], weights[f"{prefix}bias"])


def mlp(weights: Weights, x: Tensor) -> Tensor:
    return linear(weights, "4.", linear(weights, "2.", linear(weights, "0.", x).relu()).relu())


def cnn(weights: Weights, x: Tensor) -> Tensor:
    for layer in (0, 3):
        x = functional.conv2d(x, weights[f"{layer}.weight"], weights[f"{layer}.bias"])
        x = functional.max_pool2d(x.relu(), 2)
    return linear(weights, "7.", x.flatten(1))


def gpt(weights: Weights, tokens: Tensor) -> Tensor:
    x = functional.embedding(tokens, weights["tokens.weight"]) + weights["positions.weight"]
    for layer in range(GPT_LAYERS):
        block = f"blocks.{layer}."
        projected = linear(weights, f"{block}attention.in_proj_", norm(weights, f"{block}norm1.", x))
        heads = [part.unflatten(-1, (GPT_HEADS, -1)).transpose(1, 2) for part in projected.chunk(3, -1)]
        attended = functional.scaled_dot_product_attention(*heads, is_causal=True)
        x = x + linear(weights, f"{block}attention.out_proj.", attended.transpose(1, 2).flatten(2))
        hidden = linear(weights, f"{block}mlp.0.", norm(weights, f"{block}norm2.", x))
        x = x + linear(weights, f"{block}mlp.2.", functional.gelu(hidden, approximate="tanh"))
    return linear(weights, "head.", norm(weights, "norm.", x))


MODELS: dict[str, Callable[[Weights, Tensor], Tensor]] = {"mlp": mlp, "cnn": cnn, "gpt": gpt}
