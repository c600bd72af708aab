"""Stopping a webcam from changing its focus, exposure and white balance as the arm comes into view.

usb_cam asks for that by names that Linux 5.16 replaced, and only warns when they are unknown.
"""

from __future__ import annotations

import re
import subprocess

from baxter_push.errors import CellError

# Each control's names, the newer first, and the value that means manual.
_MANUAL = {
    "focus": (("focus_automatic_continuous", "focus_auto"), 0),
    "exposure": (("auto_exposure", "exposure_auto"), 1),
    "white balance": (("white_balance_automatic", "white_balance_temperature_auto"), 0),
}
_SECONDS = 5.0  # For each run of v4l2-ctl.
_LISTED_CONTROL = re.compile(r"^\s*(\w+) .*\bvalue=(-?\d+)", re.MULTILINE)  # Its name and its value.


def fix_controls(device: str) -> list[str]:
    """Set a camera to manual.

    Args:
        device: Its path, such as ``/dev/video0``.

    Returns:
        Whichever of "focus", "exposure" and "white balance" is still automatic when it is read back.

    Raises:
        CellError: If v4l2-ctl is missing, or cannot open the camera.
    """
    known = _controls(device)
    wanted = {}
    for what, (names, manual) in _MANUAL.items():
        for name in names:
            if name in known:
                wanted[what] = (name, manual)
    for name, manual in wanted.values():
        _v4l2_ctl(device, f"--set-ctrl={name}={manual}")
    now = _controls(device)
    return [what for what, (name, manual) in wanted.items() if now[name] != manual]


def _controls(device: str) -> dict[str, int]:
    listed = _v4l2_ctl(device, "--list-ctrls")
    if listed.returncode:
        raise CellError(f"v4l2-ctl cannot read {device}: {listed.stderr.strip()}")
    return {name: int(value) for name, value in _LISTED_CONTROL.findall(listed.stdout)}


def _v4l2_ctl(device: str, option: str) -> subprocess.CompletedProcess:
    try:
        return subprocess.run(
            ["v4l2-ctl", f"--device={device}", option], capture_output=True, text=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CellError(f"v4l2-ctl, from v4l-utils, did not run: {error}") from None
