import pytest
import torch
from safetensors.torch import load_file

from scanmend.app.cli import main
from scanmend.core.nets.weights import shipped
from scanmend.core.simulate.facades import simulate_facade


@pytest.fixture
def scans(tmp_path):
    """A folder that holds one wall of the user's."""
    rows = simulate_facade(3, 0.06, (12, 8), hidden_share=0).truth.xyz.tolist()
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "wall.xyz").write_text("".join(f"{x} {y} {z}\n" for x, y, z in rows))
    return tmp_path / "scans"


def train(model, tmp_path, *words):
    output = ["-o", tmp_path / "own.safetensors", "--folder", tmp_path / "run"]
    return main(["train", model, *map(str, [*output, "--device", "cpu", "--steps", 2, *words])])


@pytest.mark.parametrize("model", ["structure", "pix2pix"])
def test_fine_tuning_starts_from_the_shipped_weights_and_repairs(model, scans, tmp_path):
    assert train(model, tmp_path, "--scans", scans) == 0
    before, after = load_file(shipped(model)), load_file(tmp_path / "own.safetensors")
    change = torch.stack([(before[name] - after[name]).abs().max() for name in before])
    assert change.max() < 0.01
    assert (change > 0).float().mean() > 0.5
    files = [scans / "wall.xyz", "-o", tmp_path / "out.ply"]
    chosen = ["--method", model, "--weights", tmp_path / "own.safetensors"]
    assert main(["repair", *map(str, files + chosen)]) == 0


def test_a_folder_of_another_run_is_refused(scans, tmp_path, capsys):
    assert train("pix2pix", tmp_path) == 0
    assert train("pix2pix", tmp_path, "--scans", scans) == 1
    assert "another --folder" in capsys.readouterr().err


def test_a_folder_without_scans_is_refused(tmp_path, capsys):
    assert train("pix2pix", tmp_path, "--scans", tmp_path) == 1
    assert "no scans" in capsys.readouterr().err
