"""The shape of a policy's network, apart from torch so that settings load quickly."""

from typing import Literal

from pydantic import Field

from baxter_push.settings import Settings


class Architecture(Settings):
    kind: Literal["keypoint", "paper", "strided"] = Field(
        default="keypoint",
        description="paper and strided both have the paper's six convolutions and four pools; strided trains sooner",
    )
    channels: int = Field(default=32, ge=4, le=128)
    hidden: int = Field(default=256, ge=8, le=1024)
    adapter: bool = Field(default=False, description="Two more dense layers after the convolutions, which AAF adds")
