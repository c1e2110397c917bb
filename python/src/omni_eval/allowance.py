"""Shares one spending limit among shards."""

import json
from pathlib import Path

from .command import OmniError


class Allowance:
    """
    Each shard's own --max-cost. A lost shard may have spent all of its share, so a share never shrinks until its
    shard has finished. The shares are kept in a file, so that this holds when the launcher is run again.
    """

    def __init__(self, file: Path, limit: float, shards: int) -> None:
        self._file = file
        self._limit = limit
        self._shares: list[float] = json.loads(file.read_text())["shares"] if file.exists() else [0.0] * shards
        if len(self._shares) != shards:
            raise OmniError(
                f"{file.parent} was begun with --shards {len(self._shares)}. Use that, or another --out.", 2
            )
        if sum(self._shares) > limit + 1e-9:
            raise OmniError(
                f"The shards already hold ${sum(self._shares):.4f}, so --max-cost cannot be lower than that.", 2
            )

    def of(self, shard: int) -> float:
        return self._shares[shard - 1]

    def settle(self, shard: int, spent: float) -> None:
        """A finished shard gives back what it did not spend."""
        self._shares[shard - 1] = min(self.of(shard), spent)
        self._save()

    def share_out(self, shards: list[int]) -> bool:
        """Divides what no shard holds among these, and says whether there was any."""
        spare = self._limit - sum(self._shares)
        if spare <= 1e-9 or not shards:
            return False
        for shard in shards:
            self._shares[shard - 1] += spare / len(shards)
        self._save()
        return True

    def _save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        staging = self._file.with_suffix(".tmp")
        staging.write_text(json.dumps({"version": 1, "shares": self._shares}))
        staging.replace(self._file)
