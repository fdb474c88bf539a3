"""The processes of a Windows job object end when its handle is closed, by Ustav or by Ustav's death."""

import ctypes
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_KILL_ON_JOB_CLOSE = 0x2000
_PROCESS_IDS, _EXTENDED_LIMITS = 3, 9
_SET_QUOTA_AND_TERMINATE = 0x0101


class _Limits(ctypes.Structure):
    """This is the Windows structure JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority", wintypes.DWORD * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _Processes(ctypes.Structure):
    """This is the Windows structure JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", wintypes.DWORD), ("count", wintypes.DWORD), ("ids", ctypes.c_size_t * 4096))


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    def __init__(self) -> None:
        self._system = system = ctypes.WinDLL("kernel32", use_last_error=True)
        system.CreateJobObjectW.restype = system.OpenProcess.restype = wintypes.HANDLE
        self._handle = wintypes.HANDLE(_checked(system.CreateJobObjectW(None, None)))
        self._limit(_KILL_ON_JOB_CLOSE)

    def _limit(self, flags: int) -> None:
        size = ctypes.sizeof(limits := _Limits(flags=flags))
        _checked(
            self._system.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), size)
        )

    def outlive_ustav(self) -> None:
        if self._handle:
            self._limit(0)

    def add(self, pid: int) -> None:
        process = wintypes.HANDLE(_checked(self._system.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)))
        try:
            _checked(self._system.AssignProcessToJobObject(self._handle, process))
        finally:
            self._system.CloseHandle(process)

    def running(self) -> list[int]:
        size = ctypes.sizeof(listed := _Processes())
        if self._handle:
            self._system.QueryInformationJobObject(
                self._handle, _PROCESS_IDS, ctypes.byref(listed), size, None
            )
        return list(listed.ids[: listed.count])

    def close(self, ending_all: bool = True) -> None:
        if self._handle:
            self._system.TerminateJobObject(self._handle, 1) if ending_all else self.outlive_ustav()
            self._system.CloseHandle(self._handle)
            self._handle = wintypes.HANDLE()
