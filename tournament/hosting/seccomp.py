"""The system calls that an isolated bot is refused, beyond what its namespaces deny it."""

import errno
import signal
import socket
from typing import BinaryIO

from koikoi.engine.errors import InputError

_PR_SET_PDEATHSIG, _F_SETSIG, _INT = 1, 10, 0xFFFF_FFFF

_ABSENT = (
    # A bot is paused by SIGSTOP to its process group. These would leave the group, or have the kernel wake it.
    *("setsid", "setpgid", "timer_create", "mq_notify", "clone3", "ptrace", "process_vm_writev", "io_uring_setup"),
    "sched_setaffinity",  # it would leave its core
    # These hold memory that no process is charged with.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget"),
    # The user's keyring has no namespace, and no bot needs the rest.
    *("add_key", "keyctl", "request_key", "bpf", "perf_event_open", "userfaultfd", "syslog"),
)
# By call, the argument that names a signal. One process could otherwise continue the others as they are stopped.
_SIGNALLING = {"kill": 1, "tkill": 1, "tgkill": 2, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2, "pidfd_send_signal": 1}


def write_filter(file: BinaryIO) -> None:
    """Write the filter, as bubblewrap reads it."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError):
        raise InputError("--isolate needs libseccomp: install it, as with `apt install libseccomp2`") from None
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for call in _ABSENT:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)  # on which libraries fall back to older calls
    for call, argument, mask, value in (
        *((call, argument, _INT, signal.SIGCONT) for call, argument in _SIGNALLING.items()),
        ("clone", 0, 0xFF, signal.SIGCONT),  # the signal for a child's end
        ("prctl", 0, _INT, _PR_SET_PDEATHSIG),
        ("fcntl", 1, _INT, _F_SETSIG),
        ("socket", 0, _INT, socket.AF_VSOCK),  # it leads to a virtual machine's host, from any network namespace
    ):
        rules.add_rule(seccomp.ERRNO(errno.EPERM), call, seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value))
    rules.export_bpf(file)
