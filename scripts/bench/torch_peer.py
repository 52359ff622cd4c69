"""Prints the seconds that torch takes for the norm, mean, deviation and histogram of each tensor of a file.

It runs in a Python of its own, since nothing else here needs torch.
"""

import sys
import time

import safetensors
import torch


def main(path: str) -> None:
    start = time.perf_counter()
    with safetensors.safe_open(path, "pt") as file:
        for name in file.keys():  # noqa: SIM118
            values = file.get_tensor(name).float()
            for statistic in (torch.norm, torch.mean, torch.std):
                statistic(values)
            torch.histc(values, 64)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
