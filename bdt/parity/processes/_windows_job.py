"""Put a process in a job object, which is how Windows groups processes. Python has no interface to that."""

import ctypes
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class _Limits(ctypes.Structure):
    """This is JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only the flags."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_limits", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits", ctypes.c_size_t * 4),
    )


@contextmanager
def running_in_a_job(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Put a suspended process into a new job, and let it run. The job's processes end with this block."""
    job = wintypes.HANDLE(_kernel32.CreateJobObjectW(None, None))
    handle = wintypes.HANDLE(process._handle)  # type: ignore[attr-defined]
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
    try:
        is_limited = _kernel32.SetInformationJobObject(
            job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        if not (is_limited and _kernel32.AssignProcessToJobObject(job, handle)):
            raise ctypes.WinError(ctypes.get_last_error())
        _ntdll.NtResumeProcess(handle)
        yield
    finally:
        _kernel32.CloseHandle(job)
        process.kill()  # in case it never joined the job
