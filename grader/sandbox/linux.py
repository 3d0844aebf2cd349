"""Confinement on Linux: seccomp for what a process may do, and Landlock or another user for files."""

import contextlib
import ctypes
import errno
import fcntl
import os
import platform
import resource
import socket
import stat
import termios
from collections.abc import Callable
from typing import ClassVar

import landlockpy
import seccompy
from landlockpy import AccessFS, AccessNet, Scope
from seccompy import ArgCmp, CmpOp

from grader.sandbox.confine import BackEnd, die_with_parent

# Everything else fails as if the kernel lacked it: sockets, exec, ptrace, mounts, IPC, io_uring and so on.
_ALLOWED = """
    futex read write mmap munmap brk mprotect madvise mremap msync mbind lseek close fstat newfstatat stat
    lstat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir
    pread64 pwrite64 readv writev sendfile dup dup2 dup3 pipe2 ftruncate fsync fdatasync
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom
    sched_yield sched_getaffinity set_robust_list rseq exit exit_group
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom getsockname
"""
# Landlock does not cover these, yet shutil.copy needs them to succeed. They do nothing.
_IGNORED = "chmod fchmod fchmodat utimensat umask flock"
_UNSUPPORTED = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr fallocate"
_REFUSED = "socket fork vfork execve clone kill tgkill fcntl prlimit64"
_CLONE_THREAD = 0x10000
_CAP_DAC_READ_SEARCH = 1 << 2
_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_WRITE = (
    _READ
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)
_libc = ctypes.CDLL(None, use_errno=True)
_capset = _libc.capset


class Landlock(BackEnd):
    """Needs no privilege."""

    _rulesets: ClassVar[dict[str, landlockpy.Ruleset]] = {}  # by scratch folder

    @staticmethod
    def available() -> bool:
        with contextlib.suppress(OSError):
            return _has_seccomp() and landlockpy.supported()
        return False

    def prepare(self, scratch: str) -> Callable[[], str]:
        rules = landlockpy.Ruleset(
            handled_net=AccessNet.BIND_TCP | AccessNet.CONNECT_TCP,
            scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET,
        )
        for path, whole in self.readable():
            access = AccessFS.READ_DIR if not whole else _READ if path.is_dir() else AccessFS.READ_FILE
            rules.allow_path(path, access)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(scratch, _WRITE)
        calls = _filter(signals=Scope.SIGNAL in rules.scoped)
        self._rulesets[scratch] = rules
        # Root keeps only its right to read an installation that another user owns.
        kept = _CAP_DAC_READ_SEARCH if _capabilities() & _CAP_DAC_READ_SEARCH else 0
        header, capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)(kept, kept)

        def enter() -> str:
            # scikit-learn reads this. The open descriptor keeps the kernel from forgetting the rule's file.
            with contextlib.suppress(FileNotFoundError):
                os.open("/proc/self/maps", os.O_RDONLY)
                rules.allow_path("/proc/self/maps", AccessFS.READ_FILE)
            rules.restrict()
            for ruleset in self._rulesets.values():  # through which rules could be added for later children
                ruleset.close()
            if _capset(header, capabilities):
                raise OSError(ctypes.get_errno(), "capset failed")
            _finish(calls)
            return "landlock+seccomp"

        return enter


class OtherUser(BackEnd):
    """For root where the kernel has no Landlock: each child is a user who owns nothing."""

    @staticmethod
    def available() -> bool:
        return os.geteuid() == 0 and _has_seccomp()

    def prepare(self, scratch: str) -> Callable[[], str]:
        for secret in self.secrets:
            mode = secret.stat().st_mode
            needed = any(path.is_relative_to(secret) for path, _ in self.readable())
            if not (needed or mode & stat.S_ISVTX):  # never close Python itself, or a folder like /tmp
                with contextlib.suppress(OSError):  # the probe decides whether that matters
                    secret.chmod(stat.S_IMODE(mode) & ~stat.S_IRWXO)
        os.chmod(os.path.dirname(scratch), 0o711)
        calls = _filter(signals=True)

        def enter() -> str:
            user = 40_000 + os.getpid() % 20_000
            os.chown(scratch, user, user)
            os.umask(0o077)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
            _finish(calls)
            return "user+seccomp"

        return enter


def _has_seccomp() -> bool:
    return platform.machine() in ("x86_64", "aarch64") and seccompy.supported()


def _capabilities() -> int:
    sets = (ctypes.c_uint32 * 6)()
    _libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets)
    return sets[0]


def _finish(calls: seccompy.Filter) -> None:
    die_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    calls.load()


def _filter(signals: bool) -> seccompy.Filter:
    """`signals` says that the kernel already keeps a child's signals to itself."""
    calls = seccompy.Filter(default=seccompy.Action.ERRNO | errno.ENOSYS)

    def each(names: str, rule: Callable[[str], None]) -> None:
        for name in names.split():
            with contextlib.suppress(ValueError, KeyError):  # not on this processor
                rule(name)

    def open_rule(name: str) -> None:  # before Landlock 3, a read-only open could still truncate
        flags = ArgCmp(1 + (name == "openat"), CmpOp.MASKED_EQ, os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE)
        calls.errno(name, errno.EACCES, args=[flags])
        calls.errno(name, errno.EACCES, args=[ArgCmp(flags.index, CmpOp.MASKED_EQ, 3, os.O_ACCMODE)])
        calls.allow(name)

    each(_ALLOWED + (" kill tgkill" if signals else ""), calls.allow)
    each("open openat", open_rule)
    calls.allow("clone", args=[ArgCmp(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    calls.allow("prlimit64", args={0: 0})
    calls.allow("socketpair", args=[ArgCmp(1, CmpOp.MASKED_EQ, socket.SOCK_STREAM, 0xF)])  # for asyncio
    calls.allow("fcntl", args=[ArgCmp(1, CmpOp.LE, fcntl.F_SETLKW)])  # not F_SETOWN, which aims signals
    calls.allow("fcntl", args={1: fcntl.F_DUPFD_CLOEXEC})
    for request in (termios.FIOCLEX, termios.FIONBIO):
        calls.allow("ioctl", args={1: request})
    calls.errno("ioctl", errno.ENOTTY)
    each(_IGNORED, lambda name: calls.errno(name, 0))
    each(_UNSUPPORTED, lambda name: calls.errno(name, errno.ENOTSUP))
    each(_REFUSED, lambda name: calls.errno(name, errno.EPERM))
    assert calls.program  # compiled here, once
    return calls
