"""The methods' names in words."""

CYCLE_BREAKER_NAMES = {
    "cbamn": "CBAMN",
    "dfs": "Coloured depth-first search",
    "weakest": "Drop the weakest arc",
}
LEARNER_NAMES = {
    "bic": "Tabu with BIC",
    "bdeu": "Tabu with BDeu",
    "bdla": "Tabu with BDla",
    "mmhc": "MMHC",
    "h2pc": "H2PC",
}
_METHOD_NAMES = {
    "mindmerge": "The default",
    "paper": "As published",
    "het-en": "Five learners, fused once",
    "voting": "Majority voting",
}


def method_name(method: str) -> str:
    learner = method.removesuffix("-en")
    if learner in LEARNER_NAMES:
        return f"{LEARNER_NAMES[learner]}, {'alone' if learner == method else 'resampled'} ({method})"
    return f"{_METHOD_NAMES[method]} ({method})"
