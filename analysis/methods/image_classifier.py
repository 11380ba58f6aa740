"""Training and applying an EfficientNet on wide time-frequency images, a square tile at a time."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch.optim.swa_utils import update_bn

from analysis.methods.efficientnet import EfficientNet, Layout

_BATCH = 32
_PEAK_RATE, _WEIGHT_DECAY, _SMOOTHING = 4e-3, 0.02, 0.05
_IMAGES_AT_ONCE = 32
_SETTLING_BATCHES = 16


class ImageClassifier:
    """Images are bytes, (count, layers, rows, columns), with `rows` dividing `columns`."""

    def __init__(self, classes: int, layout: Layout, seed: int = 0) -> None:
        self._seed, self._classes = seed, classes
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with self._repeatable():
            self._network = EfficientNet(classes, layout)
        self._network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._network.eval()

    def fit(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        epochs: int,
        tiles_per_epoch: int,
        on_step: Callable[[float], None] = lambda share: None,
        on_epoch: Callable[[float, float], None] = lambda loss, accuracy: None,
    ) -> None:
        """Tiles are cut at random times, and as often from each class as from any other."""
        rng, side = np.random.default_rng(self._seed), images.shape[2]
        tiles = np.lib.stride_tricks.sliding_window_view(images, side, axis=3)
        chances = 1 / np.bincount(labels)[labels]
        steps = math.ceil(tiles_per_epoch / _BATCH)
        optimiser = torch.optim.AdamW(
            self._network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True
        )

        def batches(count: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
            for chosen in rng.choice(len(labels), (count, _BATCH), p=chances / chances.sum()):
                columns = rng.integers(tiles.shape[3], size=_BATCH)
                truths = torch.as_tensor(labels[chosen], dtype=torch.long, device=self._device)
                yield self._input(tiles[chosen, :, :, columns]), truths

        with self._repeatable():
            self._network.train()
            for epoch in range(epochs):
                total_loss = right = 0.0
                for step, (inputs, truths) in enumerate(batches(steps)):
                    share = (epoch * steps + step + 0.5) / (epochs * steps)
                    on_step(share)
                    optimiser.param_groups[0]["lr"] = _PEAK_RATE * _one_cycle(share)
                    logits = self._network(inputs)
                    loss = torch.nn.functional.cross_entropy(
                        logits, truths, label_smoothing=_SMOOTHING
                    )
                    optimiser.zero_grad()
                    loss.backward()
                    optimiser.step()
                    total_loss += loss.item()
                    right += (logits.argmax(dim=1) == truths).float().mean().item()
                on_epoch(total_loss / steps, right / steps)
            # After few steps, the running statistics still hold those of the untrained weights.
            update_bn(batches(min(steps, _SETTLING_BATCHES)), self._network)
            self._network.eval()

    def apply(self, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each image's log probabilities and embedding, both from the mean over its tiles."""
        _count, layers, side, columns = images.shape
        embeddings = []
        with self._repeatable(), torch.inference_mode():
            for first in range(0, len(images), _IMAGES_AT_ONCE):
                some = images[first : first + _IMAGES_AT_ONCE]
                tiles = some.reshape(len(some), layers, side, columns // side, side)
                tiles = tiles.transpose(0, 3, 1, 2, 4).reshape(-1, layers, side, side)
                embedded = self._network.embed(self._input(tiles))
                embeddings.append(embedded.reshape(len(some), columns // side, -1).mean(dim=1))
            embedding = torch.cat(embeddings)
            log_chances = self._network.classify(embedding).log_softmax(dim=1)
        return log_chances.cpu().numpy(), embedding.cpu().numpy()

    def weights(self) -> dict[str, np.ndarray]:
        return {
            name: tensor.cpu().numpy().copy(order="C")
            for name, tensor in self._network.state_dict().items()
        }

    def load(self, weights: dict[str, np.ndarray]) -> None:
        """Raise `ValueError` for weights that belong to another network."""
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError("weights must be finite")
        try:
            self._network.load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
        except RuntimeError as error:
            raise ValueError(str(error)) from None

    def _input(self, tiles: np.ndarray) -> torch.Tensor:
        # The root lets a weak mode show beside a strong one.
        scaled = torch.tensor(tiles, device=self._device).float().div_(255).sqrt_()
        return scaled.contiguous(memory_format=torch.channels_last)

    @contextmanager
    def _repeatable(self) -> Iterator[None]:
        """One thread: sums then do not depend on the cores, and a recording keeps one to itself."""
        threads = torch.get_num_threads()
        devices = [torch.cuda.current_device()] if self._device.type == "cuda" else []
        torch.set_num_threads(1)
        try:
            with (
                torch.random.fork_rng(devices),
                torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False),
            ):
                torch.manual_seed(self._seed)
                yield
        finally:
            torch.set_num_threads(threads)


def _one_cycle(share: float, warm_up: float = 0.15) -> float:
    if share < warm_up:
        return share / warm_up
    return 0.5 + 0.5 * math.cos(math.pi * (share - warm_up) / (1 - warm_up))
