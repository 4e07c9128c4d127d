"""Training the structure method: three networks in turn, each on what those before it give."""

from collections.abc import Callable
from pathlib import Path

from scanmend.core.nets.structure import StructureNetworks
from scanmend.core.nets.weights import load_network
from scanmend.core.training.chooser import ChooserLesson, chooser_example
from scanmend.core.training.examples import Example, Examples
from scanmend.core.training.judge import JudgeLesson, judge_example
from scanmend.core.training.loop import Run, teach
from scanmend.core.training.scenes import Scene, Scenes
from scanmend.core.training.shadow_finder import ShadowLesson, shadow_example

STEPS = 9000


def train(run: Run, steps: int, scenes: Scenes, start: Path | None) -> StructureNetworks:
    networks = StructureNetworks()
    if start:
        networks.load_state_dict(load_network(StructureNetworks, start).state_dict())
    finder, chooser, judge = networks.finder, networks.chooser, networks.judge

    def examples(stream: int, name: str, count: int, make: Callable[[Scene], Example]) -> Examples:
        """Each stage has scenes of its own, on which those before it make their usual errors."""
        return Examples(run.folder / name, count + 1, lambda n: make(scenes.make(stream, n)))

    made = examples(1, "shadow", steps // 3, shadow_example)
    teach(ShadowLesson(finder, made), "shadow", steps, run)
    finder.cpu()
    made = examples(2, "chooser", steps // 12, lambda scene: chooser_example(scene, finder))
    teach(ChooserLesson(chooser, made), "chooser", steps, run)
    chooser.cpu()
    # With a fifth as many scenes as steps, the judge learns them by heart.
    made = examples(3, "judge", steps // 2, lambda scene: judge_example(scene, finder, chooser))
    teach(JudgeLesson(judge, made), "judge", steps, run)
    return networks
