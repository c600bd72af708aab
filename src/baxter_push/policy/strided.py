"""The paper's six convolutions and four max-pools, with strides and widths that a CPU can train."""

from __future__ import annotations

from torch import Tensor, nn

from baxter_push.task.geometry import PICTURE_SIZE

_PATCH = 4  # The first convolution's side and stride, in pixels.
_LAST_MAP = PICTURE_SIZE // _PATCH // 2**3  # Its side, after three pools that each halve it.
_LAYERS_AFTER_LAST_MAP = 3  # The last pool, its normalisation and its ReLU.


class _Centre(nn.Module):
    """Subtracts each map's mean. The bare table then reads near 0, and the small things on it stand out."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps - maps.mean((2, 3), keepdim=True)


def _activation(channels: int) -> list[nn.Module]:
    """Layer normalisation, which does not depend on the batch, and a ReLU."""
    return [nn.GroupNorm(1, channels), nn.ReLU(inplace=True)]


def _convolution(inputs: int, outputs: int, pool: int | None = None) -> list[nn.Module]:
    layers: list[nn.Module] = [nn.Conv2d(inputs, outputs, 3, padding=1)]
    if pool:
        layers.append(nn.MaxPool2d(pool))
    return layers + _activation(outputs)


class StridedConvolutions(nn.Module):
    """From RGB pictures (n, 128, 128, 3), with levels of 0 to 255, to features (n, ``size``).

    The last pool takes each channel's maximum over the whole picture. What is learned about passing an obstacle in one
    place then holds in the others.

    Args:
        width: The channels of the middle layers. The first two have half as many, and the last has twice as many.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = width // 2
        self.size = 2 * width
        self.layers = nn.Sequential(
            nn.Conv2d(3, narrow, _PATCH, _PATCH),
            nn.MaxPool2d(2),
            _Centre(),
            *_activation(narrow),
            *_convolution(narrow, narrow),
            *_convolution(narrow, width, pool=2),
            *_convolution(width, width),
            *_convolution(width, width, pool=2),
            *_convolution(width, self.size, pool=_LAST_MAP),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.layers(pictures.float().permute(0, 3, 1, 2)).flatten(1)

    def feature_maps(self, pictures: Tensor) -> Tensor:
        """The last convolution's output, shape (n, ``size``, 4, 4).

        Args:
            pictures: Levels of 0 to 255, shape (n, 128, 128, 3).
        """
        return self.layers[:-_LAYERS_AFTER_LAST_MAP](pictures.float().permute(0, 3, 1, 2))
