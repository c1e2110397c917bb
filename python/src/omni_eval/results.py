"""What the calls give back. Each shows its card in a notebook or a terminal, and gives its tables as pandas frames."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .command import OmniError
from .driver import Output
from .tables import load, sql

if TYPE_CHECKING:
    import pandas


def _frame(rows: Any, columns: list[str] | None = None) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(rows, columns=columns)


def _card_frame(table: dict[str, Any]) -> pandas.DataFrame:
    """A figure with an interval takes three columns, so that each cell is a plain number."""
    names: list[str] = []
    columns: list[list[Any]] = []
    for place, title in enumerate(table["columns"]):
        cells = [row[place] if place < len(row) else None for row in table["rows"]]
        figures = [cell if isinstance(cell, dict) else {"value": cell} for cell in cells]
        names.append(title or "Name")
        columns.append([figure["value"] for figure in figures])
        if any(figure.get("interval") for figure in figures):
            names += [f"{title} low", f"{title} high"]
            columns += [[(figure.get("interval") or (None, None))[end] for figure in figures] for end in (0, 1)]
    return _frame(list(zip(*columns, strict=True)), names)


class Result:
    """What any command gives."""

    def __init__(self, output: Output) -> None:
        self.data: Any = output.data
        """What the command prints with --json."""
        self._card = output.card
        self._job = output.job

    @property
    def folder(self) -> Path:
        if "folder" not in self._job:
            raise OmniError("This result has no folder. A dry run writes none.", 2)
        return Path(self._job["folder"])

    @property
    def tables(self) -> dict[str, pandas.DataFrame]:
        """The card's tables by title, unrounded and in the card's units."""
        tables: dict[str, pandas.DataFrame] = {}
        for table in self._card.get("tables", ()):
            title, count = table["title"], 1
            while title in tables:
                count += 1
                title = f"{table['title']} {count}"
            tables[title] = _card_frame(table)
        return tables

    def __repr__(self) -> str:
        return str(self._card.get("text", self.data))

    def _repr_html_(self) -> str | None:
        return self._card.get("html")


class _Stored(Result):
    """A result with a folder. It serves wherever a path does."""

    def __fspath__(self) -> str:
        return str(self.folder)

    def table(self, view: str) -> pandas.DataFrame:
        """One of its SQL views."""
        return load(self, view).to_pandas()

    def sql(self, query: str) -> pandas.DataFrame:
        return sql(self, query).to_pandas()


class Dataset(_Stored):
    @property
    def events(self) -> pandas.DataFrame:
        return self.table("events")


class Run(_Stored):
    @property
    def scores(self) -> dict[str, Any]:
        """Its scores.json. For a dry run, the estimate."""
        scores: dict[str, Any] = self.data
        return scores

    @property
    def verdict(self) -> dict[str, Any]:
        """`headline`, `faults` and `checks`."""
        verdict: dict[str, Any] = self.scores["verdict"]
        return verdict

    @property
    def answers(self) -> pandas.DataFrame:
        """A row for each question asked, with the truth beside the answer."""
        return self.table("answers")


class Forecast(_Stored):
    @property
    def expected(self) -> pandas.DataFrame:
        """A row for each scene and question."""
        return _frame(
            [
                (scene["scene"], question, each["value"], *(each["interval"] or (None, None)))
                for scene in self.data["scenes"]
                for question, each in scene["expected"].items()
            ],
            ["scene", "question", "expected", "low", "high"],
        )

    @property
    def answers(self) -> pandas.DataFrame:
        """A row for each user, scene and question."""
        return _frame(
            [
                (each["user"], each["scene"], question, answer, each.get("probabilities", {}).get(question))
                for each in self.data["answers"]
                for question, answer in each["answers"].items()
            ],
            ["user", "scene", "question", "answer", "probability"],
        )


class Experiment(_Stored):
    @property
    def effects(self) -> pandas.DataFrame:
        """A row for each arm and question: the arm less its control."""
        return _frame(
            [
                (each.get("test"), each["arm"], each["question"], each["effect"], *(each["interval"] or (None, None)))
                for each in self.data["effects"]
            ],
            ["test", "arm", "question", "effect", "low", "high"],
        )


class Comparison(Result):
    @property
    def standings(self) -> pandas.DataFrame:
        """A row for each run, the best first."""
        return _frame(
            [
                (each["rank"], each["name"], each["value"], *(each["interval"] or (None, None)))
                for each in self.data["standings"]
            ],
            ["rank", "name", "value", "low", "high"],
        )

    @property
    def pairs(self) -> pandas.DataFrame:
        """A row for each paired difference."""
        return _frame(self.data["pairs"])


class Check(Result):
    @property
    def passed(self) -> bool:
        """False also where there are too few users to tell."""
        return bool(self.data["verdict"] == "passed")
