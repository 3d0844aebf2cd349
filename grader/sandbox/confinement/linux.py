"""Confinement on Linux: seccomp for what a process may do, and Landlock or another user for files."""

import contextlib
import ctypes
import os
import resource
import stat
from typing import ClassVar

import landlockpy
from landlockpy import AccessFS, AccessNet, Scope

from grader.sandbox.confinement import seccomp
from grader.sandbox.confinement.back_ends import BackEnd, Enter, die_with_parent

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

    name = "landlock+seccomp"
    _rulesets: ClassVar[list[landlockpy.Ruleset]] = []

    @staticmethod
    def available() -> bool:
        with contextlib.suppress(OSError):
            return seccomp.available() and landlockpy.supported()
        return False

    def prepare(self, scratch: str, shared: bool) -> Enter:
        rules = landlockpy.Ruleset(
            handled_net=AccessNet.BIND_TCP | AccessNet.CONNECT_TCP,
            scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET,
        )
        for path, whole in self.readable():
            access = AccessFS.READ_DIR if not whole else _READ if path.is_dir() else AccessFS.READ_FILE
            rules.allow_path(path, access)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(scratch, _READ if shared else _WRITE)
        calls = seccomp.Filter(signals=Scope.SIGNAL in rules.scoped, shared=shared)
        self._rulesets.append(rules)
        # Root keeps only its right to read an installation that another user owns.
        kept = _capabilities() & _CAP_DAC_READ_SEARCH
        header, capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)(kept, kept)

        def enter() -> int | None:
            rules.restrict()
            for ruleset in self._rulesets:  # through these, rules could be added for later children
                ruleset.close()
            if _capset(header, capabilities):
                raise OSError(ctypes.get_errno(), "capset failed")
            return _finish(calls)

        return enter


class OtherUser(BackEnd):
    """For root where the kernel has no Landlock: each child is a user who owns nothing."""

    name = "user+seccomp"

    @staticmethod
    def available() -> bool:
        return os.geteuid() == 0 and seccomp.available()

    def prepare(self, scratch: str, shared: bool) -> Enter:
        for secret in filter(os.path.exists, self.secrets):
            mode = secret.stat().st_mode
            needed = any(path.is_relative_to(secret) for path, _ in self.readable())
            if not (needed or mode & stat.S_ISVTX):  # never close Python itself, or a folder like /tmp
                with contextlib.suppress(OSError):  # the probe decides whether that matters
                    secret.chmod(stat.S_IMODE(mode) & ~stat.S_IRWXO)
        os.chmod(os.path.dirname(scratch), 0o711)
        calls = seccomp.Filter(signals=True, shared=shared)

        def enter() -> int | None:
            user = 40_000 + os.getpid() % 20_000
            os.chown(scratch, user, user)
            os.umask(0o077)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
            return _finish(calls)

        return enter


def _capabilities() -> int:
    sets = (ctypes.c_uint32 * 6)()
    _libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets)
    return sets[0]


def _finish(calls: seccomp.Filter) -> int | None:
    die_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    return calls.load()
