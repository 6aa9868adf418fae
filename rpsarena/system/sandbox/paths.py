"""The system's files that sandboxed bots may read: programs, libraries and network settings."""

import glob
import os
from functools import cache

# Not all of /usr or /etc: /usr/src may contain users' projects, and /etc secrets.
SYSTEM_PATTERNS = (
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *(
        f"/usr{local}/{part}"
        for local in ("", "/local")
        for part in ("bin", "sbin", "lib*", "share", "include")
    ),
    *("/etc/ld.so.*", "/etc/alternatives", "/etc/localtime", "/etc/timezone", "/etc/locale.alias"),
    *("/etc/os-release", "/etc/mime.types", "/etc/fonts", "/etc/ssl/openssl.cnf", "/etc/passwd"),
    *("/etc/group", "/etc/nsswitch.conf", "/etc/python3*", "/etc/java*", "/etc/perl", "/etc/R"),
    *("/dev/zero", "/dev/random", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)
LIBRARY_VARIABLES = ("LD_LIBRARY_PATH", "JAVA_HOME", "NODE_PATH")
# For name resolution and TLS. Not all of /etc/ssl or /etc/pki, which contain private keys.
NETWORK_PATHS = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/gai.conf"),
    *("/etc/services", "/etc/protocols"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/crypto-policies"),
    *("/etc/ca-certificates", "/var/lib/ca-certificates", "/etc/pki/ca-trust"),
    *("/etc/pki/tls/cert.pem", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/pki/tls/openssl.cnf"),
)
CERTIFICATE_VARIABLES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
)


@cache
def list_system_paths() -> list[str]:
    return sorted(
        {os.path.realpath(path) for pattern in SYSTEM_PATTERNS for path in glob.glob(pattern)}
    )


def read_certificate_variables() -> dict[str, str]:
    """Return the variables that locate the user's CA certificates, with absolute paths."""
    return {
        name: os.pathsep.join(map(os.path.abspath, filter(None, value.split(os.pathsep))))
        for name in CERTIFICATE_VARIABLES
        if (value := os.environ.get(name))
    }


def list_network_paths() -> list[str]:
    """Return the additional paths that a bot with network access may read."""
    import ssl  # it is slow to import

    defaults = ssl.get_default_verify_paths()
    user_paths = os.pathsep.join(read_certificate_variables().values()).split(os.pathsep)
    return [*NETWORK_PATHS, defaults.openssl_cafile, defaults.openssl_capath, *user_paths]
