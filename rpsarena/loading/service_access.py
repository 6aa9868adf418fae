"""The network access and environment variables that a definition requests and the user grants."""

import os
from collections.abc import Collection
from typing import Any, NamedTuple


class ServiceAccess(NamedTuple):
    """Stores only variable names, so no value reaches a hash, a stored run or a cluster."""

    network: bool = False
    variable_names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.network or bool(self.variable_names)

    def __str__(self) -> str:
        variables = [f"${name}" for name in self.variable_names]
        return ", ".join(["network access", *variables] if self.network else variables)

    def add_access(self, network: bool, variable_names: Collection[str]) -> ServiceAccess:
        names = tuple(sorted({*self.variable_names, *variable_names}))
        return ServiceAccess(self.network or network, names)

    def remove_access(self, network: bool, variable_names: Collection[str]) -> ServiceAccess:
        names = tuple(name for name in self.variable_names if name not in variable_names)
        return ServiceAccess(self.network and not network, names)

    def list_flags(self) -> list[str]:
        """Return the command-line arguments that grant this access."""
        flags = [argument for name in self.variable_names for argument in ("--allow-env", name)]
        return ["--allow-network", *flags] if self.network else flags

    def get_metadata(self) -> dict[str, Any]:
        return {"network": self.network, "env": list(self.variable_names)} if self else {}

    def read_variables(self) -> dict[str, str]:
        """Return the values of the `variable_names` that are set in this process."""
        return {name: os.environ[name] for name in self.variable_names if name in os.environ}
