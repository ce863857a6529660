"""A file that the user has uploaded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError


@dataclass(eq=False)
class Upload:
    """It stays when the user leaves its page. For a table, it remembers the last reading."""

    name: str
    content: bytes
    key: str
    options: dict[str, Any] = field(default_factory=dict)  # how a table is to be read
    cohort: Cohort | None = None
    mistake: str = ""
    read_with: dict[str, Any] | None = None

    def read(self, parse: Callable[..., Cohort]) -> Cohort:
        """The same object for as long as the options stay the same."""
        if self.read_with != self.options:
            self.cohort = None
            try:
                self.cohort = parse(self.content, self.name, **self.options)
            except InputError as error:
                self.mistake = str(error)
            self.read_with = dict(self.options)
        if self.cohort is None:
            raise InputError(self.mistake)
        return self.cohort
