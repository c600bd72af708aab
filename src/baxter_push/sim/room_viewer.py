"""The built-in simulator's camera, under the conditions of a real room."""

from __future__ import annotations

import numpy as np

from baxter_push.sim.appearance import refresh_grain
from baxter_push.sim.marks import mark
from baxter_push.sim.overhead import draw_hands, draw_sheets
from baxter_push.sim.room import Room
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.strangers import dress
from baxter_push.sim.viewer import Viewer
from baxter_push.task.scene import MAX_OBSTACLES

_IS_BLOCKER = np.arange(MAX_OBSTACLES)[None] == 0


class RoomViewer(Viewer):
    """Each episode gets its room at its first picture. The arguments are a ``Viewer``'s."""

    def __init__(self, episodes: int, settings: WorldSettings, rng: np.random.Generator) -> None:
        super().__init__(episodes, settings, rng)
        self._condition = settings.room.condition
        self._rooms: dict[int, tuple[Room, np.ndarray]] = {}

    def renew(self, which: np.ndarray) -> None:
        super().renew(which)
        for episode in np.flatnonzero(which).tolist():
            self._rooms.pop(episode, None)

    def shows_hand(self, episodes: np.ndarray) -> np.ndarray:
        return np.array([episode in self._rooms and self._rooms[episode][0].shows_hand for episode in episodes])

    def pictures(self, scenes: np.ndarray, episodes: np.ndarray | None = None) -> np.ndarray:
        numbers = range(len(scenes)) if episodes is None else episodes.tolist()
        rooms = []
        appearances = np.empty(len(scenes), self.appearances.dtype)
        for row, episode in enumerate(numbers):
            if episode not in self._rooms:
                self._rooms[episode] = self._new_room(scenes[[row]], self.appearances[[episode]])
            room, (appearances[row],) = self._rooms[episode]
            room.advance()
            rooms.append(room)
            overhead = appearances["overhead"][row]
            if room.shift is None:
                overhead["layer"] = 0
            else:
                overhead["start"][:, :2] += room.shift
                overhead["end"][:, :2] += room.shift
        if self._randomisation.variety:
            refresh_grain(appearances, self.rng)
        pictures = self._renderer.render(scenes, appearances)
        return np.array([room.spoiled(picture) for room, picture in zip(rooms, pictures)])

    def _new_room(self, scenes: np.ndarray, appearance: np.ndarray) -> tuple[Room, np.ndarray]:
        room = Room(self._condition, scenes, self._geometry)
        if room.condition == "strangers":
            dress(appearance, _IS_BLOCKER, room.rng)
        elif room.condition == "marked":
            mark(appearance, self._geometry, room.rng)
        elif room.condition == "hand":
            appearance["overhead"] = draw_hands(room.spot[None], np.array([room.bearing]), self._geometry, room.rng)
        elif room.condition == "hidden":
            appearance["overhead"] = draw_sheets(room.spot[None], self._geometry, room.rng)
        return room, appearance


def viewer_for(episodes: int, settings: WorldSettings, rng: np.random.Generator) -> Viewer:
    """The camera of a set of ``episodes`` in the room that the ``settings`` ask for. ``rng`` is as for a Viewer."""
    kind = Viewer if settings.room.condition == "none" else RoomViewer
    return kind(episodes, settings, rng)
