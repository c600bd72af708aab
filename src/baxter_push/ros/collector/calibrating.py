"""Calibrating the Kinect, and where its calibration is kept."""

from __future__ import annotations

from pathlib import Path

from baxter_push.cell.calibrating import calibrate
from baxter_push.files import write_atomically
from baxter_push.perception.calibration import Calibration
from baxter_push.ros.baxter.identity import KINECT_FILE, records_folder
from baxter_push.ros.collector.station import Station
from baxter_push.ros.node import path_param


def _usual_path(station: Station) -> Path:
    """Only the real robot's is where the real robot reads it."""
    facts = station.cell.facts
    if station.cell.simulated:
        return records_folder() / f"{facts['cell']}_{KINECT_FILE}"
    return Path(facts.get("records", records_folder()), KINECT_FILE)


def calibrate_kinect(station: Station, path: Path | None = None) -> None:
    """The job that calibrates the Kinect, and saves the calibration.

    Args:
        station: The cell and its operator.
        path: The file to write. By default it is ``~calibration``, or else the cell's usual one.
    """
    config = station.config
    path = path or path_param("calibration") or _usual_path(station)
    station.await_go("calibrate the Kinect")
    found = calibrate(station.cell, station.operator(0), config.world, config.finder, station.table_origin)
    write_atomically(path, found.to_yaml())
    station.person.say(f"{found.report()}\nSaved in {path}")


def current_calibration(station: Station, pairs: Path) -> Calibration:
    """Load the calibration that ``~calibration`` names, or else the cell's own.

    Args:
        station: The cell and its operator.
        pairs: The pairs folder. A simulated cell keeps its calibration there, and is calibrated if it has none.

    Raises:
        InputError: If the calibration is missing or stale.
    """
    path = path_param("calibration")
    if not path and station.cell.simulated:
        path = pairs / KINECT_FILE
        if not path.exists():
            calibrate_kinect(station, path)
    calibration = Calibration.load(path or _usual_path(station))
    calibration.check_current(station.config.robot.table_origin, station.config.perception.calibration_days)
    return calibration
