"""Writes the samples beside this file, by training a small classifier on noisy pictures of four shapes."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
SIDE = 16
STEPS = 300

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]


def draw_batch(rng: np.random.Generator, labels: Labels, noise: float = 0.9) -> Floats:
    """A disc, a ring, a square or a cross for each label, as a row of pixels."""
    y, x = np.abs(np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2)
    radius = np.hypot(x, y)
    shapes = np.array([radius < 6, abs(radius - 5) < 1.5, np.maximum(x, y) < 5, np.minimum(x, y) < 2])
    return shapes.reshape(4, -1)[labels] + rng.normal(0, noise, (len(labels), SIDE * SIDE))


def predict(weights: Floats, bias: Floats, pictures: Floats) -> Floats:
    odds = np.exp(pictures @ weights + bias)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def score(chances: Floats, labels: Labels) -> dict[str, float]:
    loss = -np.log(chances[np.arange(len(labels)), labels]).mean()
    return {"loss": round(loss, 4), "accuracy": round(np.mean(chances.argmax(axis=1) == labels), 4)}


def main() -> None:
    rng = np.random.default_rng(0)
    weights, bias = rng.normal(0, 0.02, (SIDE * SIDE, 4)), np.zeros(4)
    held_labels = rng.integers(0, 4, 1000)
    held_pictures = draw_batch(rng, held_labels)
    train, validation = ["step,train/loss,train/accuracy,learning_rate"], []
    console = [f"Training on {SIDE}x{SIDE} pictures of 4 shapes"]

    for step in range(STEPS):
        labels = rng.integers(0, 4, 64)
        pictures = draw_batch(rng, labels)
        chances = predict(weights, bias, pictures)
        rate = 0.02 * 0.995**step
        error = (chances - np.eye(4)[labels]) / len(labels)
        weights -= rate * pictures.T @ error
        bias -= rate * error.sum(axis=0)
        train.append("{},{loss},{accuracy},{:.4g}".format(step, rate, **score(chances, labels)))
        if step % 5 == 0:
            console.append(
                "step {} | loss {loss} | accuracy {accuracy}".format(step, **score(chances, labels))
            )
        if step % 20 == 19:
            scores = score(predict(weights, bias, held_pictures), held_labels)
            validation.append(json.dumps({"step": step, "val": scores}))

    (HERE / "train.csv").write_text("\n".join(train) + "\n")
    (HERE / "train.log").write_text("\n".join(console) + "\n")
    (HERE / "validation.json").write_text("[\n  " + ",\n  ".join(validation) + "\n]\n")
    np.savez(HERE / "weights.npz", weights=weights.astype("f4"), bias=bias.astype("f4"))
    examples = np.clip(draw_batch(rng, np.arange(4), noise=0.2), 0, 1).reshape(4, SIDE, SIDE, 1)
    np.savez_compressed(HERE / "inputs.npz", inputs=(examples * 255).astype("u1"))


if __name__ == "__main__":
    main()
