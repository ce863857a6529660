"""The ways to validate, and the models to compare with. Nothing heavy is imported here."""

from collections.abc import Iterable

from mindmerge_core.discovery.method_names import method_name
from mindmerge_core.discovery.settings import METHODS
from mindmerge_core.errors import InputError

SCHEMES = {"cv": "5-fold cross-validation", "split": "an 80/20 split", "sites": "leaving one site out"}
EXTERNAL = "external"
# The quickest come first, so that results start to appear.
COMPARATORS = {
    "naive-bayes": "Naive Bayes",
    "logistic": "Logistic regression",
    "xgboost": "XGBoost",
    "cart": "CART",
    "neural-network": "Neural network",
    "random-forest": "Random forest",
    "svm": "SVM",
    "c50": "C5.0 (c50py)",
}
# A kernel SVM's time grows with the square of the rows, so it learns from a stratified sample of this many.
MOST_SVM_ROWS = 5000


class Unavailable(InputError):
    """A comparator's library can't be loaded on this machine."""


def comparator_names(wanted: Iterable[str]) -> list[str]:
    """`all` is the paper's eight, and `none` is none. Our other methods are asked for by name."""
    names: list[str] = []
    for written in wanted:
        name = written.strip().lower().replace("_", "-")
        if name == "all":
            names += COMPARATORS
        elif name in COMPARATORS or name in METHODS:
            names.append(name)
        elif name != "none":
            choices = ", ".join(["all", "none", *COMPARATORS, *METHODS])
            raise InputError(f"There is no comparator {name!r}. Choose from {choices}.")
    return list(dict.fromkeys(names))


def model_name(name: str) -> str:
    names = {**COMPARATORS, "mindmerge": "MINDMerge", "paper": "MINDMerge as published"}
    return names.get(name) or method_name(name)
