"""What a validation report is about, and the facts that several of its sections turn on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from mindmerge_core.evaluation.schemes import COMPARATORS
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.scoring import predictors_of
from mindmerge_core.network.node import Node
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views.html import Html, tag


@dataclass(frozen=True, eq=False)
class Subject:
    recipe: Recipe
    model: Model
    results: Sequence[Validation]

    @cached_property
    def named(self) -> dict[str, Validation]:
        """By their descriptions. Those that share one are numbered."""
        totals = Counter(result.description for result in self.results)
        seen: Counter[str] = Counter()
        named = {}
        for result in self.results:
            name = result.description
            seen[name] += 1
            named[f"{name}, run {seen[name]}" if totals[name] > 1 else name] = result
        return named

    @property
    def transfers(self) -> dict[str, tuple[Validation, Transfer]]:
        return {name: (result, result.transfer) for name, result in self.named.items() if result.transfer}

    @property
    def schemes(self) -> set[str]:
        return {result.scheme for result in self.results}

    @property
    def comparators(self) -> list[str]:
        """Every other model that ran."""
        return list(dict.fromkeys(name for result in self.results for name in result.comparators))

    @property
    def classifiers(self) -> list[str]:
        """The comparators that are not Bayesian networks of ours."""
        return [name for name in self.comparators if name in COMPARATORS]

    @property
    def provenance(self) -> Provenance:
        assert self.model.provenance
        return self.model.provenance

    @property
    def outcome(self) -> Node:
        return self.model.network.nodes[self.model.describe_target().name]

    @property
    def predictors(self) -> list[Variable]:
        return predictors_of(self.model.network, self.outcome.name)

    @property
    def n_events(self) -> int:
        return int(self.recipe.plan.events(self.recipe.cohort.table).sum())

    @cached_property
    def with_blanks(self) -> set[str]:
        """The planned variables that are blank for some of the patients learned from."""
        plan = self.recipe.plan
        # A graded variable has the blanks of its plain one, so the plan's do for the network's too.
        codes = encode(plan.variables, self.recipe.cohort.table[plan.rows])
        return {name for name, row in zip(plan.names, codes, strict=True) if (row < 0).any()}

    @property
    def was_imputed(self) -> bool:
        return not self.with_blanks.isdisjoint(self.model.network.nodes)

    @property
    def tested_has_blanks(self) -> bool:
        return any(result.protocol and result.protocol.tested_has_blanks for result in self.results)


def paragraph(*sentences: str) -> Html:
    """Each sentence once, since several validations may give the same one."""
    return tag("p", "", " ".join(dict.fromkeys(filter(None, sentences))))


def listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
