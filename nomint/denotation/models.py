"""The task's models by name."""

from nomint.baseline import DefaultModel
from nomint.classifier import ExampleClassifier
from nomint.denotation.best import BestModel
from nomint.denotation.paper_models import PaperModel
from nomint.task import Resources


def new_models(resources: Resources, seed: int) -> dict[str, ExampleClassifier]:
    models: dict[str, ExampleClassifier] = {"default": DefaultModel()}
    if resources.nouns:
        for level in ("sense", "lemma"):
            for sources in ("lexicon", "both"):
                models[f"{level}-{sources}"] = PaperModel(
                    resources.nouns, resources.verbs, level == "sense", sources == "both", seed
                )
    return models | {
        "corpus": PaperModel(seed=seed),
        "best": BestModel(resources.counts, seed=seed),
    }
