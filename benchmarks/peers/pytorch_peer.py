"""PyTorch, eager; or with --compiled, through torch.compile and with each call replayed as a CUDA graph."""

import sys
from collections.abc import Callable

import torch
from protocol import DEVICE, WORKLOAD, Peer, answer, read_inputs
from torch import Tensor, nn

COMPILED = "--compiled" in sys.argv
# A graph would only add its own launch to a single small kernel.
GRAPHED = COMPILED and DEVICE == "cuda" and WORKLOAD not in ("dispatch", "start")

Call = Callable[[], Tensor]

FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "dispatch": lambda x, y: x + y,
    "chain": lambda x, y: torch.tanh(x * y + 0.5) * torch.sigmoid(x) + y * y,
    "softmax": lambda x: torch.softmax(x, dim=-1),
    "matmul": lambda x, y: x @ y,
    "start": lambda x, y: x @ y,
}


def compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return torch.compile(function) if COMPILED else function


def stateless(inputs: dict[str, Tensor]) -> Call:
    if WORKLOAD == "dispatch" and not COMPILED:
        # Spelled out, since one more Python call would be a tenth of the time.
        x, y = inputs.values()
        return lambda: x + y
    function, arguments = compiled(FUNCTIONS[WORKLOAD]), tuple(inputs.values())
    return lambda: function(*arguments)


def mlp(inputs: dict[str, Tensor]) -> Call:
    x, labels = inputs.pop("x"), inputs.pop("labels").long()
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 10))
    model.to(DEVICE).load_state_dict(inputs)
    optimizer = torch.optim.AdamW(
        model.parameters(), lr=1e-3, weight_decay=0.01, fused=True, capturable=GRAPHED
    )
    loss_of = compiled(lambda x, labels: nn.functional.cross_entropy(model(x), labels))

    def step() -> Tensor:
        optimizer.zero_grad()
        loss = loss_of(x, labels)
        loss.backward()
        optimizer.step()
        return loss.detach()

    return step


def as_graph(call: Call) -> Call:
    # PyTorch asks for a warm-up on a side stream before a capture.
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            call()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = call()

    def replay() -> Tensor:
        graph.replay()
        return result

    return replay


def main() -> None:
    inputs = {name: torch.tensor(array, device=DEVICE) for name, array in read_inputs().items()}
    peer = Peer[Tensor](
        version=torch.__version__,
        to_numpy=lambda tensor: tensor.cpu().numpy(),
        wait_for=lambda _: getattr(torch, DEVICE).synchronize(),
        for_timing=lambda call: as_graph(call) if GRAPHED else call,
    )
    answer(peer, mlp(inputs) if WORKLOAD == "mlp" else stateless(inputs))


main()
