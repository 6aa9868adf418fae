"""The rules of a bot's sandbox: Landlock for files, and seccomp for the rest.

The worker builds them here, and `posix/restrictions.py` applies them in the bot's process.
"""

from enum import Enum, StrEnum, auto

from rpsarena.system.sandbox import landlock, seccomp


class SandboxMode(Enum):
    ENFORCED = auto()  # as far as the kernel allows
    UNPRIVILEGED = auto()  # also as the user `nobody`, if we are root; that needs no Landlock
    TRUSTED = auto()


class Restriction(StrEnum):
    """What a bot may not access. The values are stored in results.json."""

    FILES = "files"
    NETWORK = "the network"
    PROCESSES = "other processes"
    FILE_METADATA = "the modes, owners and times of files"


def list_unenforced_restrictions() -> tuple[Restriction, ...]:
    abi_version = landlock.get_abi_version()
    has_seccomp = seccomp.is_available()
    is_enforced = {
        Restriction.FILES: abi_version >= (1 if has_seccomp else landlock.TRUNCATE_ABI_VERSION),
        Restriction.NETWORK: has_seccomp,
        Restriction.PROCESSES: abi_version > 0 and has_seccomp,
        Restriction.FILE_METADATA: has_seccomp,
    }
    return tuple(restriction for restriction in Restriction if not is_enforced[restriction])
