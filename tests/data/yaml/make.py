"""Writes hydra.yaml and lightning.yaml as those frameworks do, and beside each YAML file the values as JSON.

It needs PyYAML, OmegaConf and NumPy. The values of typed.yaml, which is no program's output, are PyYAML's.
"""

import argparse
import collections
import enum
import json
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import yaml
from omegaconf import OmegaConf

HERE = Path(__file__).parent


class Mode(enum.Enum):
    FAST = "fast"


class AttributeDict(dict[str, Any]):
    pass


def plain(value: Any) -> Any:
    if isinstance(value, (np.generic, enum.Enum)):
        return value.item() if isinstance(value, np.generic) else value.value
    if isinstance(value, argparse.Namespace):
        return vars(value)
    return f"{value.__module__}.{value.__name__}" if isinstance(value, type) else str(value)


def save_values(name: str, values: Any) -> None:
    (HERE / f"{name}.json").write_text(json.dumps(values, default=plain, indent=1) + "\n")


def main() -> None:
    config = OmegaConf.create(
        {
            "model": {
                "_target_": "src.Net",
                "lr": 1e-5,
                "sizes": [64, 32],
                "dropout": 0.0,
                "scheduler": None,
            },
            "paths": {"log_dir": "${paths.root}/logs", "root": "${oc.env:ROOT,.}", "ckpt": "???"},
            "callbacks": [{"monitor": "val/acc", "verbose": False}],
            "strings": {"version": "1.10", "tiny": "1e-3", "answer": "no", "long": "word " * 30 + "é"},
        }
    )
    (HERE / "hydra.yaml").write_text(OmegaConf.to_yaml(config))
    save_values("hydra", OmegaConf.to_container(config))

    betas = (0.9, 0.999)
    hparams = {
        "args": argparse.Namespace(batch=32, betas=betas, amp=True),
        "betas": betas,
        "data_dir": PurePosixPath("/data/mnist"),
        "decay": np.float64(0.01),
        "epochs": np.int64(-3),
        "flip": np.bool_(True),
        "half": np.float32(0.5),
        "mode": Mode.FAST,
        "net": AttributeDict(depth=4),
        "optimizer": collections.Counter,
        "weights": collections.OrderedDict(b=1, a=2.5),
    }
    (HERE / "lightning.yaml").write_text(yaml.dump(hparams))
    save_values("lightning", hparams)

    typed = yaml.safe_load((HERE / "typed.yaml").read_text())
    typed["on"] = typed.pop(True)
    save_values("typed", typed)


if __name__ == "__main__":
    main()
