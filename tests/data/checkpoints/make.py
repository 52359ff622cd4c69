"""Makes the checkpoints beside it, and expected.json: what torch says of each tensor, in float64.

Run it in this directory, with torch, safetensors, lightning and tensorboard installed. The tests need none of
the first three.
"""

import argparse
import collections
import io
import json
import math
import os
import pickle
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import lightning
import numpy as np
import torch
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from safetensors.torch import save_file
from torch import nn
from torch.utils.tensorboard import SummaryWriter

FLOAT8 = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu"]
WIDER = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64".split()

Tensors = dict[str, Any]
expected: dict[str, Any] = {}


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(2, 3, 2), nn.BatchNorm2d(3))
        self.rnn = nn.LSTM(2, 2)
        self.head = nn.Linear(3, 2, bias=False)
        self.tied = self.head
        self.register_buffer("mask", torch.full((2,), -math.inf), persistent=False)
        self.cache = torch.ones(2)
        self.__dict__["owner"] = self


class Trainee(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.save_hyperparameters({"lr": 0.1, "args": argparse.Namespace(depth=1)})
        self.fc = nn.Linear(3, 1)

    def training_step(self, batch: Any, index: int) -> Any:
        return self.fc(batch).square().mean()

    def configure_optimizers(self) -> Any:
        return torch.optim.Adam(self.parameters())


class Subclass(torch.Tensor):
    pass


class MakesFolder:
    """Python's pickle would make the folder on loading this."""

    def __reduce__(self) -> Any:
        return os.mkdir, ("made-by-the-pickle",)


def describe(tensor: Any) -> dict[str, Any]:
    x = tensor.detach().as_subclass(torch.Tensor).double()
    flat = x.flatten()
    return {
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "shape": list(x.shape),
        "values": flat.tolist(),
        "norm": flat.norm().item(),
        "mean": flat.mean().item(),
        "std": flat.std(correction=0).item(),
    }


def flatten(tree: Any, path: str = "") -> Tensors:
    if isinstance(tree, torch.Tensor):
        return {path: tree} if tree.numel() else {}
    if isinstance(tree, nn.Module):
        tree = tree.state_dict()
    if isinstance(tree, list | tuple):
        tree = dict(enumerate(tree))
    found: Tensors = {}
    for key, value in tree.items() if isinstance(tree, dict) else []:
        found |= flatten(value, f"{path}/{key}" if path else str(key))
    return found


def expect(name: str, tree: Any) -> None:
    expected[name] = {key: describe(tensor) for key, tensor in flatten(tree).items()}


def save(name: str, tree: Any, **how: Any) -> None:
    if name.endswith(".safetensors"):
        save_file(tree, name, metadata={"format": "pt"})
    else:
        torch.save(tree, name, _use_new_zipfile_serialization="legacy" not in name, **how)
    expect(name, tree)


def every_type() -> Tensors:
    numbers = torch.randn(2, 3) * 20
    tensors = {
        name: (numbers.abs() if name[0] == "u" else numbers).to(getattr(torch, name)) for name in WIDER
    }
    tensors |= {name: torch.arange(256, dtype=torch.uint8).view(getattr(torch, name)) for name in FLOAT8}
    return tensors | {"scalar": torch.tensor(2.5), "empty": torch.zeros(0, 3)}


def views() -> Tensors:
    base = torch.randn(4, 6)
    return {
        "base": base,
        "transposed": base.T,
        "row": base[2],
        "column": base[:, 1],
        "corner": base[1::2, 2::3],
        "expanded": base[1, :2].expand(3, 2),
        "windows": base.flatten()[3:12].unfold(0, 4, 2),
        "channels_last": torch.randn(2, 3, 2, 2).contiguous(memory_format=torch.channels_last),
        "parameter": nn.Parameter(base[3]),
        "subclass": base[0].as_subclass(Subclass),
    }


def make_models() -> None:
    net = Net()
    optimizer = torch.optim.Adam(net.head.parameters())
    net.head(torch.randn(4, 3)).sum().backward()
    optimizer.step()
    save("module.pt", net)
    # The legacy format would store the path and the source of each class.
    with mock.patch("torch.serialization.get_source_lines_and_file", return_value=(["..."], 1, "net.py")):
        save("module-legacy.pt", {"net": net})
    save("module-protocol4.pt", net, pickle_protocol=4)
    save("last.pt", {"model": net.state_dict(), "optimizer": optimizer.state_dict(), "epoch": 3, "step": 70})

    weights = {key: value.clone() for key, value in net.state_dict().items()}
    save(
        "exported.safetensors", {k: v.bfloat16() if v.is_floating_point() else v for k, v in weights.items()}
    )
    for folder, index, pattern in [
        ("sharded", "model.safetensors.index.json", "model-0000{}-of-00002.safetensors"),
        ("sharded-torch", "pytorch_model.bin.index.json", "pytorch_model-0000{}-of-00002.bin"),
    ]:
        Path(folder).mkdir(exist_ok=True)
        places = {key: pattern.format(1 + key.startswith("rnn")) for key in weights}
        for shard in set(places.values()):
            part = {key: weights[key] for key in weights if places[key] == shard}
            (save_file if folder == "sharded" else torch.save)(part, f"{folder}/{shard}")
        Path(folder, index).write_text(json.dumps({"metadata": {}, "weight_map": places}, indent=2))
        expect(folder, weights)


def make_lightning() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        callbacks = [ModelCheckpoint(scratch, save_top_k=0), EarlyStopping("val_loss", strict=False)]
        trainer = lightning.Trainer(
            max_epochs=1, logger=False, callbacks=callbacks, enable_progress_bar=False
        )
        trainer.fit(Trainee(), torch.utils.data.DataLoader(torch.randn(6, 3), batch_size=2))
        trainer.checkpoint_callback.dirpath = "checkpoints"
        trainer.save_checkpoint("lightning.ckpt")
    expect("lightning.ckpt", torch.load("lightning.ckpt", weights_only=False))


def make_oddities() -> None:
    weight = torch.tensor([1.0, 2.0])
    loop: list[Any] = [weight]
    loop.append(loop)
    objects = {
        "weight": weight,
        "call": MakesFolder(),
        "numpy": [np.arange(3), np.float32(1), {1, 2}, b"\xff", 2**70],
        "state": argparse.Namespace(best=torch.tensor([math.nan]), note="text"),
        "by_class": collections.defaultdict(list, {nn.Linear: weight, -5: weight, (1, 2): weight}),
        "loop": loop,
    }
    torch.save(objects, "objects.pt")
    unreadable = {
        "weight": weight,
        "complex": weight.to(torch.complex64),
        "sparse": weight.to_sparse(),
        "quantized": torch.quantize_per_tensor(weight, 0.1, 0, torch.qint8),
        "meta": weight.to("meta"),
        "negated": weight._neg_view(),
    }
    torch.save(unreadable, "unreadable.pt")
    packed = torch.zeros(2, dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    save_file(
        {"weight": weight, "complex": weight.to(torch.complex64), "f4": packed}, "unreadable.safetensors"
    )
    torch.jit.script(nn.Identity()).save("script.pt")
    torch.save(weight, "bare.pt")


def make_strays() -> None:
    """Arrays that are no tensors, and tensors that are in no state_dict. The tests know their values."""
    base = np.arange(24).reshape(2, 3, 4) * 10.0
    arrays = {
        "plain": base.astype("<f4"),
        "big": base.astype(">f8"),
        "fortran": np.asfortranarray(base.astype("<i2")),
        "turned": base.astype("<f2").transpose(1, 2, 0),
        "empty": np.zeros((0, 2)),
        "words": np.array(["a"]),
    }
    for protocol in [2, 4, 5]:
        torch.save(arrays, f"numpy-protocol{protocol}.pt", pickle_protocol=protocol)

    net = nn.Sequential(nn.Linear(1, 1))
    net[0].average = torch.tensor([1.0, math.nan])
    net[0].history = {"loss": [np.array([math.nan])]}
    net[0].aliases = [net[0].weight]
    net.register_buffer("scale", torch.tensor([math.nan]), persistent=False)
    net[0].weight.main_grad = torch.tensor([math.nan])
    boxed = np.empty(1, dtype=object)
    boxed[0] = np.array([math.inf])
    strays = {"net": net, "means": np.array([0, math.nan]), "boxed": boxed, "waves": np.ones(1, complex)}
    torch.save(strays | {"keyed": {torch.tensor(math.nan): 1}}, "strays.pt")


def make_wrapped() -> None:
    save("module-traced.pt", torch.fx.symbolic_trace(nn.Sequential(nn.Linear(2, 1))))
    save("module-compiled.pt", {"net": torch.compile(nn.Linear(2, 1), backend="eager")})


class OldParameter:
    """Pickles as a parameter did before version 0.4, or with `in_arguments` as in that version."""

    def __init__(self, data: Any, in_arguments: bool = False) -> None:
        self.data, self.in_arguments = data, in_arguments

    def __reduce__(self) -> Any:
        if self.in_arguments:
            return nn.Parameter, (self.data, True)
        return nn.Parameter, (), (self.data, None, collections.OrderedDict(), True, False)


def make_oldest() -> None:
    """Today's torch writes neither of these, but it reads them, and so gives the expected values."""
    base = torch.randn(12)
    torch.save(
        {"a": OldParameter(base[:2]), "b": OldParameter(base[2:], True)},
        "parameters-legacy.pt",
        _use_new_zipfile_serialization=False,
    )
    expect("parameters-legacy.pt", torch.load("parameters-legacy.pt", weights_only=False))

    def dumps(value: Any) -> bytes:
        return pickle.dumps(value, 2)

    def tensor(number: int, storage: int, *layout: int) -> bytes:
        return (
            dumps((number, storage, torch.FloatTensor))
            + np.array([len(layout) // 2, *layout], "<i8").tobytes()
        )

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> Any:
            return str(value.start) if isinstance(value, range) else None

    main = io.BytesIO()
    Pickler(main, 2).dump(collections.OrderedDict(weight=OldParameter(range(3, 9)), part=range(4, 9)))
    big = 2**46
    storage = dumps((big, "cpu", torch.FloatStorage)) + np.int64(12).tobytes() + base.numpy().tobytes()
    parts = {
        "sys_info": dumps({"protocol_version": 1000, "little_endian": True}),
        "pickle": main.getvalue(),
        "tensors": dumps(2) + tensor(3, big, 3, 4, 1, 3, 0) + tensor(4, 2, 2, 2, 1),
        "storages": dumps(1) + storage + dumps([(2, big, 6, 6)]),
    }
    with tarfile.open("tar.pt", "w", format=tarfile.PAX_FORMAT) as tar:
        for name, data in parts.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    expect("tar.pt", torch.load("tar.pt", weights_only=False))


def make_pr_curve() -> None:
    labels = torch.rand(200) < 0.4
    scores = (torch.rand(200) * 0.7 + labels * 0.3).float()
    scores[:127] = torch.arange(127) / 126
    np.savez("scores.npz", labels=labels.numpy(), scores=scores.numpy(), doubles=scores.double().numpy())
    shutil.rmtree("pr-curve", ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        with SummaryWriter(scratch) as writer:
            writer.add_pr_curve("scores", labels, scores, 0)
            writer.add_pr_curve("doubles", labels, scores.double(), 0)
            writer.add_pr_curve("eleven", labels, scores, 0, num_thresholds=11)
        Path("pr-curve").mkdir()
        shutil.copy(next(Path(scratch).iterdir()), "pr-curve/events.out.tfevents.1.host")


def main() -> None:
    torch.manual_seed(0)
    types = every_type()
    save("types.safetensors", types)
    save("types.pt", types)
    shared = views()
    save("views.pt", shared)
    save("views-legacy.pt", shared)
    save("views-legacy-protocol4.pt", shared, pickle_protocol=4)
    save("views-legacy-protocol1.pt", shared, pickle_protocol=1)
    make_models()
    make_lightning()
    make_oddities()
    make_pr_curve()
    make_strays()
    make_wrapped()
    make_oldest()
    lines = [f"{json.dumps(name)}: {json.dumps(tensors)}" for name, tensors in expected.items()]
    Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
