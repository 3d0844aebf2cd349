"""Which system calls a child may make. libseccomp compiles the rules, and the kernel enforces them."""

import ctypes
import errno
import fcntl
import mmap
import os
import signal
import socket
import struct
import termios
from functools import cache

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, KILL_PROCESS, MASKED_EQ, NOTIFY, Arg

# Everything else fails as if the kernel lacked it: ptrace, mounts, IPC, io_uring and so on.
_ALLOWED = """
    futex read write munmap brk mprotect madvise mremap msync mbind lseek close fstat newfstatat stat
    lstat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir
    pread64 pwrite64 readv writev sendfile dup dup2 dup3 ftruncate fsync fdatasync
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom
    sched_yield sched_getaffinity set_robust_list rseq exit exit_group
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom sendmsg recvmsg getsockname
"""
_LEAVE_A_TRACE = "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 pipe2 eventfd2"
# Landlock does not cover these, yet shutil.copy needs them to succeed. They do nothing.
_IGNORED = "chmod fchmod fchmodat utimensat umask flock"
_UNSUPPORTED = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr fallocate"
_REFUSED = "socket fork vfork execve"
_CLONE_THREAD = 0x10000
_PLAIN_FORK = 0x01200000 | signal.SIGCHLD  # the flags of the C library's fork(), which shares nothing
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.argtypes = [ctypes.c_long] * 3 + [ctypes.c_char_p]
_SECCOMP = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")


class Filter:
    """Compiled once in the fork server, and loaded in each child.

    `signals` says that the kernel already keeps a child's signals to itself. Under a `shared` filter run
    several students, who were forked from one opening. A call through which one of them could reach
    another ends the process, and the grader runs that student again alone.
    """

    def __init__(self, signals: bool, shared: bool) -> None:
        self._programs = [_compile(signals, shared, if_asked) for if_asked in (NOTIFY, ERRNO(errno.EPERM))]

    def load(self) -> int | None:
        """Gives the descriptor on which the grader is asked about each fork, if the kernel can ask."""
        _libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if (listener := _load(self._programs[0], _NEW_LISTENER)) >= 0:
            return listener
        if _load(self._programs[1], 0) < 0:
            raise OSError(ctypes.get_errno(), "the seccomp filter could not be loaded")
        return None


@cache
def available() -> bool:
    """With no program to load, a kernel that has seccomp filters complains of the address."""
    if os.uname().machine not in ("x86_64", "aarch64"):  # elsewhere the calls take other arguments
        return False
    return _libc.syscall(_SECCOMP, _SET_MODE_FILTER, 0, None) < 0 and ctypes.get_errno() == errno.EFAULT


def _load(program: ctypes.Array[ctypes.c_char] | None, flags: int) -> int:
    if program is None:
        return -1
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(program))
    return _libc.syscall(_SECCOMP, _SET_MODE_FILTER, flags, header)


@cache
def _compile(signals: bool, shared: bool, if_asked: int) -> ctypes.Array[ctypes.c_char] | None:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:  # some are x86-64's alone
                rules.add_rule(action, name, *conditions)

    try:
        add(if_asked, "clone", Arg(0, EQ, _PLAIN_FORK))
    except OSError:  # this kernel or this libseccomp cannot ask
        return None
    alone = KILL_PROCESS if shared else ALLOW
    add(ALLOW, _ALLOWED)
    add(alone, _LEAVE_A_TRACE)
    add(alone if signals or shared else ERRNO(errno.EPERM), "tgkill")
    add(KILL_PROCESS if shared else if_asked, "kill")
    add(alone, "socketpair", Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))  # for asyncio
    add(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add(ALLOW, "prlimit64", Arg(0, EQ, 0))
    add(ALLOW, "prctl", Arg(0, EQ, _PR_SET_PDEATHSIG), Arg(1, EQ, signal.SIGKILL))
    shared_memory = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    for flags in (0, mmap.MAP_SHARED, mmap.MAP_ANONYMOUS, shared_memory):
        add(alone if flags == shared_memory else ALLOW, "mmap", Arg(3, MASKED_EQ, shared_memory, flags))
    for position, name in ((1, "open"), (2, "openat")):
        for flags in range(4):
            for more in (0, os.O_CREAT, os.O_TRUNC, os.O_CREAT | os.O_TRUNC):
                # Before Landlock 3, opening for reading could still truncate a file.
                refused = flags == os.O_ACCMODE or (flags == os.O_RDONLY and more & os.O_TRUNC)
                action = ERRNO(errno.EACCES) if refused else alone if flags | more else ALLOW
                mask = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
                add(action, name, Arg(position, MASKED_EQ, mask, flags | more))
    # F_SETOWN is left out, since it aims signals at another process.
    for command in (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        add(ALLOW, "fcntl", Arg(1, EQ, command))
    for command in (fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW):
        add(alone, "fcntl", Arg(1, EQ, command))
    for request in (termios.FIOCLEX, termios.FIONBIO):
        add(ALLOW, "ioctl", Arg(1, EQ, request))
    add(ERRNO(0), _IGNORED)
    add(ERRNO(errno.ENOTSUP), _UNSUPPORTED)
    add(ERRNO(errno.EPERM), _REFUSED)
    with open(os.memfd_create("filter"), "w+b", buffering=0) as file:
        rules.export_bpf(file)
        file.seek(0)
        program = file.read()
    return ctypes.create_string_buffer(program, len(program))
