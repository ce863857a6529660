"""Reporting a fault in the product without repeating what a patient's record held."""

import logging
import traceback

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from mindmerge_core.dashboard.server import streamlit_internals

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


def answer_unstored_upload(request: Request, error: Exception) -> Response:
    """A large upload passes through a temporary file. assets/uploads.js puts this status into words."""
    if not streamlit_internals.is_upload(request.scope["path"]):
        raise error
    logging.getLogger(__name__).warning("An upload did not fit in the folder for temporary files: %s", error)
    return PlainTextResponse("The server has no room for this file.", 507)
