"""Pieces of printed logs that several tests use."""

BANNER = "torch 2.1.0, CUDA 12.1\nNamespace(epochs=10, lr=0.001, loss_scale=1.0)\nTrain samples: 50000\n"


def epochs(text: str) -> str:
    """The text for three epochs, with {e} as the epoch, {a} as the value in BY_EPOCH, and {b} as another."""
    return "".join(text.format(e=e, a=1 / 2**e, b=1 / 2 ** (e + 3)) for e in (1, 2, 3))


BY_EPOCH = [(1, 0.5), (2, 0.25), (3, 0.125)]
