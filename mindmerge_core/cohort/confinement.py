"""Running a file's reader in a process of its own, whose memory and time are capped.

A few bytes of a workbook, or of a Parquet, SPSS, Stata or SAS file, can stand for gigabytes. Compiled readers
take that memory before Python can count it, and abort if they don't get it. Only Linux enforces the caps.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import IO, Any, TypeVar

from mindmerge_core.cohort.limits import reader_memory, reader_seconds
from mindmerge_core.errors import InputError

Result = TypeVar("Result")
# Idle threads and an allocator's reserve would count against the cap.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def confined(read: Callable[..., Result], *arguments: Any, file_size: int) -> Result:
    """What `read` returns, or the InputError that it raises. Any other error means damage, and is an OSError.

    The process imports the module of `read`, which should therefore be quick to import.
    """
    memory = reader_memory(file_size)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(memory), str(reader_seconds(file_size))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A reader's last words could quote a cell.
        stderr=subprocess.DEVNULL,
        env={**os.environ, **_FRUGAL, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    ) as process:
        assert process.stdin
        assert process.stdout
        try:
            with process.stdin:
                pickle.dump((read, arguments), process.stdin, pickle.HIGHEST_PROTOCOL)
            answer = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise InputError(
                "The file is damaged, or too large once unpacked: the limit for a file of its size is "
                f"{memory >> 20:,} MiB. Look for a long text in many cells, or a stray cell far away."
            ) from None
        finally:
            process.kill()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _cap(memory: int, seconds: int) -> None:
    if sys.platform == "linux":
        import resource

        # A core dump would hold patients' rows.
        caps = {resource.RLIMIT_DATA: memory, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
        for kind, cap in caps.items():
            inherited = resource.getrlimit(kind)[0]
            lowest = cap if inherited == resource.RLIM_INFINITY else min(cap, inherited)
            resource.setrlimit(kind, (lowest, lowest))


def _answer(request: IO[bytes], reply: IO[bytes]) -> None:
    read, arguments = pickle.load(request)
    try:
        answer = read(*arguments)
    except (InputError, ImportError) as error:
        answer = error
    except MemoryError:
        return
    # A panic in Rust is no Exception.
    except BaseException:
        answer = OSError()
    pickle.dump(answer, reply, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _cap(*map(int, sys.argv[1:]))
    # What a library prints must not get into the reply.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as pipe:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        _answer(sys.stdin.buffer, pipe)
