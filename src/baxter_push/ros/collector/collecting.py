"""Collecting pairs into a folder."""

from __future__ import annotations

import numpy as np
import rospy
from sensor_msgs.msg import Image

from baxter_push.cell.twin import CellTwin, Twin
from baxter_push.config import Config
from baxter_push.errors import InputError
from baxter_push.files import sole_writer, write_atomically
from baxter_push.plots import coverage, png
from baxter_push.robot.settings import stand_in_lab
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.collector.calibrating import current_calibration
from baxter_push.ros.collector.station import Station
from baxter_push.ros.messages import header, to_image
from baxter_push.ros.node import path_param, text_param
from baxter_push.sim_to_real.collection import Collector, Rig
from baxter_push.sim_to_real.pair_names import episode_folders
from baxter_push.sim_to_real.pairs import MAX_PAIRS, read_episode_scenes, read_manifest, write_manifest

_MOVE_STREAM = 3001  # Keeps the collector's random numbers apart from others of the same seed.


def _twin(config: Config) -> Twin:
    kind = text_param("twin", "builtin")
    if kind == "builtin":
        return Twin(config.world, config.collection.clearance)
    if kind == "gazebo":
        return CellTwin(CellClient("/baxter_push/twin", config.task), config.world, config.collection.clearance)
    raise InputError(f"twin is builtin or gazebo, not '{kind}'")


def collect_pairs(station: Station) -> None:
    """The job that fills the folder ``~out`` with ``~episodes`` episodes, going on from any that it holds.

    Args:
        station: The cell and its operator.
    """
    config = station.config
    folder = path_param("out")
    count = text_param("episodes")
    most = MAX_PAIRS // config.collection.pairs_per_episode
    if not folder or not count.isdecimal() or not 0 < int(count) <= most:
        raise InputError(f"expected out:=DIR and episodes:= from 1 to {most}, got episodes:={count}")
    publisher = rospy.Publisher("found/image", Image, queue_size=1, latch=True)

    def show(picture: np.ndarray) -> None:
        publisher.publish(to_image(picture, header(rospy.Time.now(), "table")))

    with sole_writer(folder):
        manifest = read_manifest(folder, config.task)
        done = len(episode_folders(folder))
        if manifest and stand_in_lab(manifest.lab) != station.lab:
            raise InputError(f"{folder} holds pairs from another lab; choose another folder")
        twin = _twin(config)
        calibration = current_calibration(station, folder)
        rig = Rig(station.cell, station.operator(1 + done), twin, calibration, station.person.say, show)
        collector = Collector(rig, station.policy, config.world, config.finder, config.collection)
        if manifest is None:
            write_manifest(folder, config.task, station.lab)
        station.await_go("collect pairs")
        try:
            collector.collect(folder, int(count), np.random.default_rng([config.seed, _MOVE_STREAM, done]))
        finally:
            episodes = read_episode_scenes(folder, config.task)
            if episodes:
                write_atomically(folder / "coverage.png", png(coverage(np.concatenate(episodes), config.task)))
    pair_count = sum(len(scenes) for scenes in episodes)
    station.person.say(f"Done: {pair_count} pairs in {folder}")
