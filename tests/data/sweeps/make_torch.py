"""Writes the sweep in torch/ and its table torch.csv. It needs PyTorch, which the tests do not."""

import csv
import shutil
import socket
from pathlib import Path

import torch
from torch.utils.tensorboard import SummaryWriter

HERE = Path(__file__).resolve().parent
EPOCHS = 6


def train(lr: float, seed: int) -> list[list[object]]:
    """Fits a small classifier, and returns a row for each epoch."""
    torch.manual_seed(seed)
    inputs = torch.randn(600, 8)
    labels = (inputs[:, :3].sum(dim=1) + 0.5 * torch.randn(600) > 0).long()
    model = torch.nn.Linear(8, 2)
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    rows: list[list[object]] = []
    best = 0.0

    with SummaryWriter(str(HERE / "torch" / f"lr{lr}_seed{seed}")) as writer:
        for epoch in range(EPOCHS):
            for batch in torch.arange(400).split(40):
                optimizer.zero_grad()
                loss = torch.nn.functional.cross_entropy(model(inputs[batch]), labels[batch])
                loss.backward()
                optimizer.step()
            logits = model(inputs[400:])
            val_loss = torch.nn.functional.cross_entropy(logits, labels[400:]).item()
            accuracy = (logits.argmax(dim=1) == labels[400:]).float().mean().item()
            best = max(best, accuracy)
            writer.add_scalar("val/acc", accuracy, epoch)
            writer.add_scalars("losses", {"train": loss.item(), "val": val_loss}, epoch)
            rows.append([lr, seed, epoch, accuracy, loss.item(), val_loss])
        writer.add_hparams({"lr": lr, "seed": seed, "optimizer": "sgd"}, {"hparam/best": best})
    return rows


def main() -> None:
    socket.gethostname = lambda: "host"
    shutil.rmtree(HERE / "torch", ignore_errors=True)
    with (HERE / "torch.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["lr", "seed", "step", "val/acc", "losses/train", "losses/val"])
        for lr in (0.003, 0.03, 0.3):
            for seed in range(4):
                table.writerows(train(lr, seed))


if __name__ == "__main__":
    main()
