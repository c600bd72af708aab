"""The shape of a policy's network, apart from torch so that settings load quickly."""

from typing import Literal

from pydantic import Field

from baxter_push.settings import Settings


class Architecture(Settings):
    """The shape of the network that a run trains from scratch."""

    kind: Literal["map", "keypoint", "paper", "strided"] = Field(
        default="keypoint",
        description="map finds whatever is on the table, in any colours; keypoint finds only the things that it was "
        "trained on; paper and strided both have the paper's six convolutions and four pools, and strided is quicker",
    )
    channels: int = Field(default=32, ge=4, le=128, description="The width of the convolutions")
    hidden: int = Field(default=256, ge=8, le=1024, description="Units in each dense layer")
    adapter: bool = Field(default=False, description="Two more dense layers after the convolutions, which AAF adds")
