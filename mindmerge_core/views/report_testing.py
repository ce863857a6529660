"""The report's account of how the network was tested (items 12 to 16)."""

from mindmerge_core.evaluation.performance import BOOTSTRAPS
from mindmerge_core.evaluation.protocol import Protocol
from mindmerge_core.evaluation.schemes import MOST_SVM_ROWS, model_name
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.preparation.roles import site_column
from mindmerge_core.views import performance
from mindmerge_core.views.html import NOTHING, Html, bullets
from mindmerge_core.views.report_subject import Subject, listed, paragraph

_SETTINGS = {
    "naive-bayes": "Gaussian, on normal scores",
    "logistic": "on normal scores, with its penalty tuned",
    "xgboost": "depth 4 and rate 0.03, with the number of trees tuned",
    "cart": "with its leaf size tuned",
    "neural-network": "32 hidden units, on normal scores, with its penalty tuned",
    "random-forest": "500 trees with leaves of 5",
    "svm": "radial kernel, on normal scores",
    "c50": "10 boosting trials",
}
_OWN_PACKAGES = ("Python", "mindmerge", "numpy", "scipy", "pandas", "numba")
_PACKAGES = {"xgboost": "xgboost", "c50": "c50py"}


def partitions(subject: Subject) -> Html:
    sentences = [f"The final model was learned from all {subject.provenance.n_patients:,} rows."]
    sentences += [_partition(result) for result in subject.results]
    if internal := [result for result in subject.results if not result.transfer]:
        sentences.append(
            "Rows held out of the cohort were predicted after repeating every step without them, so "
            "those results are of the method, not of the final model itself."
        )
        sentences += map(_kept_together, internal)
    return paragraph(*sentences)


def _partition(result: Validation) -> str:
    if result.transfer:
        return f"The final model was frozen and applied to {result.transfer.name}."
    if result.scheme == "cv":
        return (
            "In cross-validation, each of five random folds, stratified by the outcome, was held out in turn."
        )
    if result.scheme == "split":
        return "In the split, a random fifth of the patients, stratified by the outcome, was held out."
    return _sites_held_out(result.protocol)


def _sites_held_out(protocol: Protocol | None) -> str:
    if protocol is None:
        return "The sites were held out in turn, in at most ten groups."
    n_groups = protocol.n_sites
    without_site = ""
    if protocol.n_without_site:
        n_groups += 1
        without_site = f" The {protocol.n_without_site:,} row(s) with no site were taken as one more."
    if n_groups == len(protocol.folds):
        return f"Each of the {protocol.n_sites} sites was held out in turn.{without_site}"
    return f"The {protocol.n_sites} sites were held out in turn, in at most ten groups.{without_site}"


def _kept_together(result: Validation) -> str:
    protocol = result.protocol
    if not (protocol and protocol.n_repeats):
        return ""
    how = f"share a {protocol.id_column} with" if protocol.id_column else "are exact copies of"
    return f"{protocol.n_repeats:,} row(s) {how} an earlier one. No patient was on both sides of a division."


def comparators(subject: Subject) -> Html:
    lines = [f"{model_name(name)}: {_settings(subject, name)}." for name in subject.comparators]
    if not lines:
        return NOTHING
    is_tuned = any("tuned" in _SETTINGS[name] for name in subject.classifiers)
    introduction = paragraph(
        "The models below were compared with it, and were given the same rows to learn from and to predict.",
        "Tuning was by inner 3-fold cross-validation." if is_tuned else "",
    )
    return introduction + bullets(lines)


def _settings(subject: Subject, name: str) -> str:
    if name not in _SETTINGS:
        return "a Bayesian network by that method"
    parts = [_SETTINGS[name]]
    if any(variable.bands for variable in subject.recipe.plan.variables):
        parts.append("given the unbanded values")
    if name == "svm" and _most_rows_learned(subject, name) > MOST_SVM_ROWS:
        parts.append(f"learned from a stratified sample of at most {MOST_SVM_ROWS:,} rows")
    return "; ".join(parts)


def _most_rows_learned(subject: Subject, name: str) -> int:
    """Where it was not noted, the most that it can have been."""
    return max(
        max(fold.n_learned for fold in result.protocol.folds)
        if result.protocol
        else subject.provenance.n_patients
        for result in subject.results
        if name in result.models
    )


def sites(subject: Subject) -> Html:
    is_measured = any(performance.site_subgroups(result) for result in subject.results)
    column = site_column(subject.recipe.cohort.table)
    is_variable = column in subject.model.network.nodes
    return paragraph(
        "Performance was measured by site (item 23b)."
        if is_measured
        else "Performance was not measured by site.",
        f"The column {column} is a variable of the final model." if is_variable else "",
        f"The column {column} was no predictor when sites were left out."
        if "sites" in subject.schemes
        else "",
    )


def measures(subject: Subject) -> Html:
    sentences = [
        "Discrimination was measured by the areas under the ROC and precision–recall curves, and overall "
        "accuracy by the Brier score. Calibration was measured by its slope, intercept and curve, and by the "
        "Hosmer–Lemeshow test. Decision curves show the net benefit. The 95% intervals come from each "
        "patient's influence on a measure, which for the AUC is DeLong's method."
    ]
    for result in subject.results:
        if result.pools_folds:
            sentences.append("Where several parts were held out in turn, their risks were pooled.")
        if result.pools_folds and result.protocol:
            sentences.append(
                "There, the Hosmer–Lemeshow test takes its tenths within each part, and allows for each "
                "part's model having been fitted to the others."
            )
        if result.protocol and result.protocol.n_distinct_tested < result.n_patients:
            sentences.append("The intervals and the test allow for patients with several rows.")
    for name, result in subject.named.items():
        if result.comparators:
            n_repeats = len(result.models[result.validated_name].repeats)
            repeats = "bootstrap resamples" if n_repeats == BOOTSTRAPS else "held-out parts"
            sentences.append("One model beats another if the interval of their difference in AUC excludes 0.")
            sentences.append(f"For {name}, the Scott-Knott ESD ranks use the AUCs of {n_repeats} {repeats}.")
    return paragraph(*sentences)


def updating(subject: Subject) -> Html:
    updated = [result for result, transfer in subject.transfers.values() if transfer.recalibrated]
    if not updated:
        return paragraph("The model was not updated.")
    return paragraph(*map(performance.recalibration_method, updated))


def calculation(subject: Subject) -> Html:
    return paragraph(
        "The network's risks were computed exactly, by variable elimination.", _software(subject)
    )


def _software(subject: Subject) -> str:
    names_by_software: dict[str, list[str]] = {}
    for name, result in subject.named.items():
        names_by_software.setdefault(_versions(result), []).append(name)
    if len(names_by_software) == 1:
        return f"The software was {next(iter(names_by_software))}."
    return " ".join(
        f"For {listed(names)}, the software was {software}." for software, names in names_by_software.items()
    )


def _versions(result: Validation) -> str:
    if result.protocol is None:
        return "an earlier release of MINDMerge, which noted no versions"
    used = list(_OWN_PACKAGES)
    if any(name in _SETTINGS for name in result.comparators):
        used.append("scikit-learn")
    used += [_PACKAGES[name] for name in result.comparators if name in _PACKAGES]
    installed = result.protocol.software
    return listed(f"{package} {installed[package]}" for package in used if package in installed)


def imbalance(subject: Subject) -> Html:
    share = subject.n_events / subject.provenance.n_patients
    for_svm = "The SVM weighted the two classes equally, and a sigmoid then turned its scores into risks."
    return paragraph(
        f"{share:.1%} of the rows had the outcome.",
        "The classes were neither weighted nor balanced for the network, so there was nothing to undo.",
        for_svm if "svm" in subject.classifiers else "",
    )


def fairness(subject: Subject) -> Html:
    by = [group.variable.lower() for result in subject.results for group in result.subgroups]
    return paragraph(
        "No method was used to even out the performance between groups.",
        f"It was measured by {listed(by)} (item 23)." if by else "It was not measured by group.",
    )


def output(subject: Subject) -> Html:
    sentences = [
        "The output is a probability. Only for recall and precision was it cut, at the threshold with the "
        "largest Youden index among the rows that were learned from."
    ]
    if "random-forest" in subject.classifiers:
        sentences.append("The random forest's threshold came from its out-of-bag risks.")
    if others := [model_name(name) for name in subject.classifiers if name != "random-forest"]:
        sentences.append(f"For {listed(others)}, it came from a quarter of them that a second fit left out.")
    return paragraph(*sentences)


def differences(subject: Subject) -> Html:
    sentences = []
    for result in subject.results:
        if result.transfer:
            sentences.append(
                f"Item 20c shows how {result.transfer.name} differs in the variables and the outcome."
            )
        elif result.scheme == "sites":
            sentences.append("The sites that were left out belong to the same cohort, with the same columns.")
        else:
            sentences.append("The rows held out at random come from the same cohort as those learned from.")
    return paragraph(*sentences)
