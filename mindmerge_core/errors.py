"""The errors that users are meant to see."""


class InputError(ValueError):
    """A file, setting or finding that can't be used.

    The message is one line that names the cause.

    Examples
    --------
    >>> from mindmerge_core import InputError, MINDMerge
    >>> try:
    ...     MINDMerge.load("example:icu").risk(see={"bunn": 34})
    ... except InputError as error:
    ...     print(error)
    There is no variable 'bunn'. Did you mean 'bun'?
    """


class AmbiguousComma(InputError):
    """A number such as 1,234, where nothing says which mark is used for decimals."""

    def __init__(self, message: str, text: str = "") -> None:
        super().__init__(message)
        self.text = text


class Cancelled(Exception):
    """The user stopped a running job."""
