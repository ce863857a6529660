"""The commands and their options."""

import argparse
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any, NoReturn

from mindmerge_core.discovery.settings import CYCLE_BREAKERS, METHODS, Settings
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.schemes import COMPARATORS, SCHEMES
from mindmerge_core.records.design import CRITERIA, DESIGNS, Design
from mindmerge_core.records.reading import DATE_ORDERS, DOWNLOADS, TIME_UNITS
from mindmerge_core.rules.rule_settings import RuleSettings

_REPEATED: dict[str, Any] = {"action": "append", "default": []}
Options = Callable[[ArgumentParser], Any]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} needs an = between its two parts")
    return name.strip(), value.strip()


def _one(*names: str, **settings: Any) -> Options:
    return lambda parser: parser.add_argument(*names, **settings)


def _output(metavar: str, purpose: str) -> Options:
    return _one("-o", "--output", required=True, metavar=metavar, help=purpose)


_MODEL = _one("model", help="a .mindmerge, BIF or XMLBIF file, example:icu or example:paper")
_TARGET = _one("--target", metavar="NAME=STATE", help="default: the model's outcome")
_JSON = _one("--json", action="store_true", help="print JSON")
_CRITERIA = _one(
    "--criteria", choices=CRITERIA, default=Design.criteria, help="default: all, with new dialysis"
)


def _file_options(parser: ArgumentParser, is_long: bool = False) -> None:
    reading = parser.add_argument_group("reading the table")
    reading.add_argument("--sheet", help="of a workbook; default: the largest")
    reading.add_argument("--encoding", help="if not UTF-8, UTF-16 or Windows-1252")
    reading.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="settles numbers such as 1,234"
    )
    if is_long:
        reading.add_argument(
            "--time-unit", choices=TIME_UNITS, help="if times are numbers and their header doesn't say"
        )
        reading.add_argument("--date-order", choices=DATE_ORDERS, help="settles dates such as 01/02/2024")
    else:
        reading.add_argument("--every-row", action="store_true", help="look for no title, units or totals")
        reading.add_argument(
            "--level", **_REPEATED, metavar="TEXT", help="a text, such as NA, that is not a blank"
        )


def _source(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", help="a long file, or an archive or folder of PhysioNet 2012, eICU or MIMIC"
    )
    _file_options(parser, is_long=True)


def _cohort(parser: ArgumentParser) -> None:
    parser.add_argument(
        "cohort", help="a CSV, TSV, Excel, Parquet, SPSS, Stata or SAS file with a row for each patient"
    )
    outcome = parser.add_argument_group("the outcome")
    outcome.add_argument("--outcome", metavar="COL", help="without it, no arc is ruled out")
    outcome.add_argument("--event", metavar="STATE", help="default: yes, true or 1, or else the rarer state")
    outcome.add_argument("--window", default="", metavar="TEXT", help="such as 'within 48 hours'")
    outcome.add_argument(
        "--population", default="", metavar="TEXT", help="such as 'adults in intensive care'"
    )
    columns = parser.add_argument_group("the columns (all but --bands may be repeated)")
    columns.add_argument("--include", **_REPEATED, metavar="COL", help="use a column that would be set aside")
    columns.add_argument("--exclude", **_REPEATED, metavar="COL")
    columns.add_argument("--unit", **_REPEATED, type=_pair, metavar="COL=UNIT")
    columns.add_argument(
        "--read-as",
        **_REPEATED,
        type=_pair,
        metavar="COL=WHAT",
        help="number, category or a name such as bun",
    )
    columns.add_argument(
        "--limits", **_REPEATED, type=_pair, metavar="COL=LIMITS", help="such as 'bun=7;20;40'"
    )
    columns.add_argument("--bands", metavar="FILE", help="limits saved on the Bands page")
    _file_options(parser)
    parser.add_argument(
        "--method", default=Settings.method, metavar="NAME", help=f"one of {', '.join(METHODS)}"
    )
    parser.add_argument("--seed", type=int, default=Settings.seed, metavar="N")
    parser.add_argument("--jobs", type=int, metavar="N", help="default: all cores")


def _learning(parser: ArgumentParser) -> None:
    method = parser.add_argument_group("the method")
    method.add_argument("--resamples", type=int, default=Settings.resamples, metavar="N")
    method.add_argument("--threshold", type=float, metavar="X")
    method.add_argument("--cycle-breaker", default=Settings.cycle_breaker, choices=CYCLE_BREAKERS)
    method.add_argument(
        "--select", action=argparse.BooleanOptionalAction, help="variables; default: as the method does"
    )
    known = parser.add_argument_group("what you know (all but --max-parents may be repeated)")
    known.add_argument("--pin", **_REPEATED, metavar="COL", help="keep it whatever selection says")
    known.add_argument("--tier", **_REPEATED, metavar="COL,COL", help="from earliest to latest")
    for option in ("--forbid", "--require"):
        known.add_argument(option, **_REPEATED, nargs=2, metavar=("SOURCE", "TARGET"))
    known.add_argument("--max-parents", type=int, metavar="N")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run resamples and folds on this Dask cluster")
    parser.add_argument("--title", metavar="TEXT", help="the model's name; default: the cohort's")
    parser.add_argument("--credit", default="", metavar="TEXT", help="the data's source")


def _findings(parser: ArgumentParser) -> None:
    for option, purpose in (("--see", "an observed finding"), ("--do", "an intervention")):
        parser.add_argument(option, **_REPEATED, metavar="NAME=VALUE", help=f"{purpose}; may be repeated")


def _design(parser: ArgumentParser) -> None:
    parser.add_argument("--design", choices=DESIGNS, default=Design.design)
    parser.add_argument("--landmark", type=float, default=Design.landmark, metavar="HOUR", help="default: 24")
    parser.add_argument("--horizon", type=float, default=Design.horizon, metavar="HOURS", help="default: 48")


def _validation(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("validation")
    how = group.add_mutually_exclusive_group()
    how.add_argument("--scheme", choices=SCHEMES, default="cv", help="5 folds (default), 80/20, or by site")
    how.add_argument("--external", metavar="FILE", help="test the frozen model on another cohort instead")
    group.add_argument(
        "--compare",
        default="all",
        metavar="NAMES",
        help=f"all (default), none, or some of {', '.join(COMPARATORS)} and the methods",
    )
    group.add_argument("--report", metavar="FILE", help="write an HTML report")
    group.add_argument(
        "-o", "--output", metavar="MODEL", help="write the model of all rows, with this result"
    )
    group.add_argument("--recalibrated", metavar="MODEL", help="write the model recalibrated to --external")


def _rules(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--outcome",
        required=True,
        metavar="NAME",
        help="death, hospital-death, aki, or an event of the records",
    )
    parser.add_argument(
        "--horizon", type=float, default=RuleSettings.horizon, metavar="HOURS", help="default: 6"
    )
    parser.add_argument(
        "--look-back", type=float, default=RuleSettings.look_back, metavar="HOURS", help="default: 24"
    )
    parser.add_argument("--tests", default="", metavar="NAMES", help="default: the 12 most frequent labs")
    parser.add_argument("--n-top", type=int, default=RuleSettings.n_top, metavar="N", help="default: 10")
    parser.add_argument(
        "--test", metavar="SOURCE", help="evaluate on these records; default: a third of the patients"
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="default: all cores")
    patient = parser.add_argument_group("one patient, instead of the evaluation")
    patient.add_argument("--stay", metavar="ID", help="a stay of the source, or of --test")
    patient.add_argument("--hour", type=float, metavar="HOUR", help="since its admission")
    patient.add_argument(
        "--finding", **_REPEATED, type=_pair, metavar="'TEST SIDE=TIMES'", help="such as 'lactate high=3'"
    )


# command -> the module that runs it, its purpose, and its options
_COMMANDS: dict[str, tuple[str, str, list[Options]]] = {
    "learn": (
        "cohorts",
        "learn a model from a cohort",
        [
            _cohort,
            _output("MODEL", "the .mindmerge file to write"),
            _one("--with-patients", action="store_true", help="put the cohort's rows in the file too"),
            _learning,
        ],
    ),
    "arcs": ("models", "list a model's arcs as CSV", [_MODEL]),
    "risk": ("models", "give the risk for some findings", [_MODEL, _findings, _TARGET, _JSON]),
    "score": (
        "models",
        "give each row of a file a risk, as CSV",
        [_MODEL, _one("patients", help="blanks and absent columns are unknown"), _TARGET, _file_options],
    ),
    "export": (
        "models",
        "write a model's network for another tool",
        [_MODEL, _output("FILE", ".xmlbif, .bif, .dot, .graphml, .svg or .html")],
    ),
    "prepare": ("cohorts", "print a cohort banded and imputed, as CSV", [_cohort]),
    "kdigo": ("sources", "give each stay's AKI onset and stage, as CSV", [_source, _CRITERIA]),
    "extract": (
        "sources",
        "make an AKI cohort from time-stamped records",
        [_source, _output("COHORT", "a .csv or .parquet file"), _design, _CRITERIA],
    ),
    "validate": (
        "validating",
        "measure how well a cohort's model predicts",
        [_cohort, _learning, _validation, _JSON],
    ),
    "rules": (
        "lab_rules",
        "short-term risk from rules on the last lab results",
        [_source, _rules, _CRITERIA, _JSON],
    ),
    "download": (
        "sources",
        "fetch open data from its publisher",
        [_one("name", choices=DOWNLOADS), _one("-o", "--output", metavar="FOLDER", help="default: the name")],
    ),
}


def make_parser() -> ArgumentParser:
    parser = _Parser(prog="mindmerge", description="Without a command, serves the dashboard on this machine.")
    parser.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    parser.add_argument(
        "--demo", action="store_true", help="only the built-in examples: no sign-in, uploads or storage"
    )
    parser.add_argument(
        "--address", help="listen here, such as 0.0.0.0; needs --demo or sign-in (docs/deployment.md)"
    )
    parser.add_argument(
        "--scheduler", dest="cluster", metavar="ADDRESS", help="run the dashboard's jobs on this Dask cluster"
    )
    parser.set_defaults(module="serving")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name, (module, purpose, options) in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(module=module)
        for add in options:
            add(command)
    return parser
