"""Reporting a fault in the product without repeating what a patient's record held."""

import logging
import traceback

FAILURE = (
    "Something went wrong inside MINDMerge. Your work is still here. "
    "The server's log says where it happened, and holds no patient values."
)


def without_values(error: BaseException) -> str:
    """The error's type and place. Its message is left out, since it can quote a cell."""
    return f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"


def keep_values_out_of_logs() -> None:
    """Every library's logged errors lose their messages, in this whole process."""
    make_record = logging.getLogRecordFactory()

    def make_safe_record(*arguments: object, **options: object) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if record.exc_info and (error := record.exc_info[1]):
            record.msg = f"Failed:\n{without_values(error)}"
            record.args = ()
            record.exc_info = None
        return record

    logging.setLogRecordFactory(make_safe_record)
