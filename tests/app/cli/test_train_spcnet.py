import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from scanmend.app.cli import main
from scanmend.core.nets.weights import shipped
from scanmend.core.training import spcnet, spcnet_benchmark


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for trainer in spcnet, spcnet_benchmark:
        monkeypatch.setattr(trainer, "BATCH", 4)


def balls(count, points):
    xyz = np.random.default_rng(0).normal(size=(count, points, 3))
    xyz *= 1000 / np.linalg.norm(xyz, axis=2, keepdims=True)
    return {"points": xyz.astype(np.int16), "scale": 0.001}


def test_training_goes_on_from_the_shipped_weights(monkeypatch):
    monkeypatch.setattr(spcnet, "_SCANNED_SHARE", 0.5)
    np.savez("ycb.npz", **balls(1, 4096))
    command = ["train", "spcnet", "--ycb", "ycb.npz", "--steps", "3", "-o", "w.safetensors"]
    assert main([*command, "--device", "cpu", "--start", str(shipped("spcnet"))]) == 0
    before, after = load_file(shipped("spcnet")), load_file("w.safetensors")
    changes = torch.cat([(before[name] - after[name]).flatten() for name in before])
    assert 0 < changes.abs().max() < 0.01


def test_benchmark_weights_are_trained_and_scored(capsys):
    for split in "train", "val", "test":
        labels = {"category": [0, 0, 1], "category_names": ["Bag", "Mug"]}
        np.savez(f"shapenet_part_{split}.npz", **balls(3, 2048), **labels)
    train = ["train", "spcnet-benchmark", ".", "--steps", "2", "--device", "cpu"]
    assert main([*train, "--start", str(shipped("spcnet")), "-o", "w.safetensors"]) == 0
    capsys.readouterr()
    assert main(["bench", "shapenet", ".", "--json", "--weights", "w.safetensors"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result["categories"]) == ["Bag", "Mug"]
    assert result["mean_cd"] == pytest.approx(np.mean(list(result["categories"].values())))

    again = ["--folder", "other", "--start", "w.safetensors", "-o", "next.safetensors"]
    assert main([*train, *again, "--form", "paper"]) != 0
    assert "of another form" in capsys.readouterr().err


def test_a_folder_without_the_data_is_named(capsys):
    assert main(["train", "spcnet-benchmark", "nowhere", "-o", "w.safetensors"]) != 0
    assert "shapenet_part_train.npz: cannot be read" in capsys.readouterr().err
