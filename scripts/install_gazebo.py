"""Install Gazebo 11 from conda-forge into the folder given, with no conda of the user's."""

import asyncio
import sys

import rattler

# Newer TBB headers do not match Gazebo's binary, and plugins built with them crash.
PACKAGES = ["gazebo 11.15.1.*", "tbb-devel 2021.13.*"]


async def install(prefix: str) -> None:
    """Solve for ``PACKAGES``, and install them into the folder ``prefix``."""
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


asyncio.run(install(sys.argv[1]))
