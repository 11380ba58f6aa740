"""EfficientNet (Tan and Le): the B0 layout, and that layout cut to six blocks."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from torch import nn

Layout = Literal["six-block", "b0"]
Activation = Callable[[], nn.Module]


class Stage(NamedTuple):
    expansion: int
    kernel: int
    stride: int
    width: int
    blocks: int


_B0 = [
    Stage(1, 3, 1, 16, 1),
    Stage(6, 3, 2, 24, 2),
    Stage(6, 5, 2, 40, 2),
    Stage(6, 3, 2, 80, 3),
    Stage(6, 5, 1, 112, 3),
    Stage(6, 5, 2, 192, 4),
    Stage(6, 3, 1, 320, 1),
]
# Two blocks in the fourth stage, and one in each of the others.
_SIX_BLOCKS = [s._replace(blocks=n) for s, n in zip(_B0, (1, 1, 1, 2, 1), strict=False)]
_LAYOUTS: dict[str, tuple[list[Stage], Activation]] = {
    "six-block": (_SIX_BLOCKS, nn.LeakyReLU),
    "b0": (_B0, nn.SiLU),
}
_STEM_WIDTH, _HEAD_EXPANSION, _SQUEEZE, _DROPOUT = 32, 4, 4, 0.2


def _convolution(
    inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    ]


class MBConv(nn.Module):
    """Expand, filter each channel, weigh the channels (squeeze and excite), and project."""

    def __init__(self, inputs: int, stage: Stage, activation: Activation) -> None:
        super().__init__()
        wide, narrow = inputs * stage.expansion, inputs // _SQUEEZE
        expand = [*_convolution(inputs, wide), activation()] if stage.expansion > 1 else []
        self.filter = nn.Sequential(
            *expand, *_convolution(wide, wide, stage.kernel, stage.stride, wide), activation()
        )
        self.weigh = nn.Sequential(
            nn.Linear(wide, narrow), activation(), nn.Linear(narrow, wide), nn.Sigmoid()
        )
        self.project = nn.Sequential(*_convolution(wide, stage.width))
        self._skips = stage.stride == 1 and inputs == stage.width

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        filtered = self.filter(maps)
        result = self.project(filtered * self.weigh(filtered.mean(dim=(2, 3)))[..., None, None])
        return result + maps if self._skips else result


class EfficientNet(nn.Module):
    def __init__(self, classes: int, layout: Layout = "six-block", layers: int = 3) -> None:
        super().__init__()
        stages, activation = _LAYOUTS[layout]
        modules = [*_convolution(layers, _STEM_WIDTH, 3, 2), activation()]
        width = _STEM_WIDTH
        for stage in stages:
            for block in range(stage.blocks):
                modules.append(
                    MBConv(width, stage._replace(stride=1) if block else stage, activation)
                )
                width = stage.width
        head = width * _HEAD_EXPANSION
        self.body = nn.Sequential(*modules, *_convolution(width, head), activation())
        self.classify = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(head, classes))

    def embed(self, images: torch.Tensor) -> torch.Tensor:
        return self.body(images).mean(dim=(2, 3))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.classify(self.embed(images))
