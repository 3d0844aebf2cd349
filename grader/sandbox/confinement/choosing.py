"""Which back end confines children on this machine."""

import sys

from grader.sandbox.confinement.back_ends import BackEnd, Seatbelt


def choose(secrets: list[str], trusted: bool) -> BackEnd:
    """The strongest back end here. For one's own code, only one that is sure to work and changes nothing."""
    if sys.platform == "linux":
        try:
            from grader.sandbox.confinement import linux
        except (ImportError, RuntimeError):  # pyseccomp found no libseccomp, and the probe will say so
            return BackEnd(secrets)
        if linux.Landlock.available():
            return linux.Landlock(secrets)
        if linux.OtherUser.available() and not trusted:
            return linux.OtherUser(secrets)
    return Seatbelt(secrets) if sys.platform == "darwin" and not trusted else BackEnd(secrets)
