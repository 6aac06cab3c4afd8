"""Trains PyTorch models for a few steps, and follows its schedulers. Reads one JSON request and prints the runs."""

import json
import sys
from typing import Any

import torch
from torch import Tensor, nn, optim

Json = dict[str, Any]
STEPS = 4


class Translator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(9, 8, padding_idx=0)
        self.norm = nn.LayerNorm(8)
        self.own = nn.MultiheadAttention(8, 2, batch_first=True)
        self.narrow = nn.Sequential(nn.Linear(8, 6), nn.RMSNorm(6), nn.PReLU())
        self.cross = nn.MultiheadAttention(8, 4, bias=False, kdim=6, vdim=6)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.norm(self.embed(tokens))
        later = torch.ones(tokens.shape[1], tokens.shape[1], dtype=torch.bool).triu(1)
        x = x + self.own(x, x, x, attn_mask=later)[0]
        memory = self.narrow(x).transpose(0, 1)
        y, weights = self.cross(x.transpose(0, 1)[:2], memory, memory, key_padding_mask=tokens == 0)
        return y.mean(0)[:, :5] + weights.mean(1)


def images() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1, bias=False),
        nn.BatchNorm2d(4),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.ConvTranspose2d(4, 6, (2, 3), stride=2, groups=2),
        nn.GroupNorm(3, 6),
        nn.GELU(),
        nn.Flatten(2),
        nn.Conv1d(6, 4, 3, stride=2, bias=False),
        nn.BatchNorm1d(4, momentum=None),
        nn.ConvTranspose1d(4, 3, 2),
        nn.AdaptiveAvgPool1d(4),
        nn.Flatten(),
        nn.Linear(12, 5),
    )


def encoded(tensors: dict[str, Tensor]) -> Json:
    return {name: {"shape": list(x.shape), "values": x.flatten().tolist()} for name, x in tensors.items()}


def train(name: str, optimizer_code: str, clip_code: str) -> Json:
    torch.manual_seed(1)
    model = images() if name == "images" else Translator()
    x = torch.randn(6, 2, 7, 6) if name == "images" else torch.randint(0, 9, (6, 5))
    labels = torch.randint(0, 5, (6,))
    start = encoded(model.state_dict())
    names = {"optim": optim, "utils": nn.utils, "p": list(model.parameters())}
    optimizer = eval(optimizer_code, names)
    losses = []
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        eval(clip_code, names)
        optimizer.step()
        losses.append(loss.item())
    data = encoded({"x": x, "labels": labels, "evaluated": model.eval()(x)})
    return {"start": start, "losses": losses, "end": encoded(model.state_dict()), **data}


def follow(scheduler_code: str, metrics: list[float]) -> list[list[float]]:
    groups = [{"params": [torch.zeros(1)], "lr": rate} for rate in (0.1, 0.4)]
    optimizer = optim.SGD(groups)
    scheduler = eval(scheduler_code, {**vars(optim.lr_scheduler), "o": optimizer})
    rates = []
    for metric in metrics:
        rates.append([group["lr"] for group in optimizer.param_groups])
        scheduler.step(*([metric] if "Plateau" in scheduler_code else []))
    return rates


if __name__ == "__main__":
    torch.set_num_threads(1)
    # In float64, a difference in the formulas cannot hide behind rounding.
    torch.set_default_dtype(torch.float64)
    request = json.load(sys.stdin)
    runs = {
        "trainings": [train(*each) for each in request["trainings"]],
        "schedules": [follow(code, request["metrics"]) for code in request["schedules"]],
    }
    print(json.dumps(runs))
