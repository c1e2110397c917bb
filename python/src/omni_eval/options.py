"""The keywords of the calls. Each is a flag of the command, with underscores; its --help says what it does."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from .frames import FilePath, Table

Names = str | Sequence[str]
Paths = FilePath | Sequence[FilePath]


class ImportOptions(TypedDict, total=False):
    user: str
    time: str
    scenario: str
    item: str
    flags: Names
    amounts: Names
    texts: Names
    action: str
    choice: str
    slate: str
    position: str
    slate_order: Literal["shown", "shuffled"]
    past: str
    candidates: int
    session: str
    session_gap: str
    hide: Names
    show: Names
    keep: Names
    items: Table
    profiles: Table
    sql: str
    preset: str
    language: Literal["en", "zh"]
    synthetic: bool
    taxonomy: FilePath
    write_taxonomy: FilePath
    skip_bad: bool
    date_order: Literal["dmy", "mdy", "ymd"]
    time_zone: str
    time_format: str
    decimal: Literal["point", "comma"]
    delimiter: str
    quotes: Literal["strict", "none"]
    sheet: str
    encoding: str
    columns: Names
    item_columns: Names
    profile_columns: Names


class _Output(TypedDict, total=False):
    out: FilePath
    report: bool
    metric: Paths


class AuditOptions(_Output, total=False):
    question: Names
    arm: str
    item: str
    slate: str
    position: str
    details: bool


class DialogueAuditOptions(_Output, total=False):
    by: str
    id: str
    role: str
    text: str
    person: str
    system: str
    task: str
    success: str
    stop: str
    all_systems: bool
    judge: str
    judge_base_url: str
    sample: int
    max_cost: float
    dry_run: bool
    details: bool


class _Asking(_Output, total=False):
    budget: int | str
    model_option: Mapping[str, Any]
    memory_option: Mapping[str, Any]
    plugin_file: Paths
    ask: Literal["joint", "each"]
    reply: Literal["chances", "plain"]
    reason_first: bool
    action: Literal["drawn", "own"]
    same_scenario: bool
    window_step: int
    prompts: FilePath
    tokenizer: str
    base_url: str
    key_env: str
    revision: str
    temperature: float
    top_p: float
    max_tokens: int
    reasoning: str
    extra: Mapping[str, Any]
    summarizer: str
    summarizer_base_url: str
    embedder: str
    embedder_base_url: str
    users: int
    split: Literal["train", "dev", "test"]
    seed: int
    skip_bad: bool
    shard: str
    dry_run: bool
    max_cost: float
    share_limit: bool
    prices: FilePath
    concurrency: int
    rpm: float
    tpm: float
    timeout: float
    retries: int
    cache: bool
    exchanges: bool
    batch: bool
    wait: bool
    requests_out: FilePath
    results_in: Paths


class _Simulation(_Asking, total=False):
    calibrate: bool
    calibrate_targets: int | Literal["all"]
    decision: Literal["f1", "rates"]


class RolloutOptions(_Asking, total=False):
    sessions: int | Literal["all"]
    max_steps: int
    one_step: bool
    environment: FilePath
    environment_option: Mapping[str, Any]
    as_logged: bool


class EvaluateOptions(_Simulation, total=False):
    protocol: Literal["official", "strict"]
    targets: int | Literal["all"]
    scenario: Names
    history: str
    test: str
    history_share: float
    min_history: int | str
    repeats: int
    pool: Literal["vote", "share"]
    paper: bool
    judge: str
    judge_base_url: str


class PredictOptions(_Simulation, total=False):
    evaluated: FilePath


class ExperimentOptions(_Asking, total=False):
    fields: Names
    scenes: Table
    question: Names
    record: FilePath
    flags: Names
    amounts: Names
    wording: Mapping[str, str]
    user: str
    profile: Names
    repeats: int
    targets: int | Literal["all"]
    scenario: Names
    history: str
    test: str
    history_share: float


class ForecastOptions(TypedDict, total=False):
    predicted: str
    real: str
    se: str
    users: str


class BacktestOptions(TypedDict, total=False):
    real: str
    se: str
    trials: str
    successes: str
    predicted: Names
    run: Paths
    question: str
    arm: str
    outcome: str
    users: str
    lower_is_better: bool
    out: FilePath
    report: bool


class CompareOptions(TypedDict, total=False):
    metric: Paths
    question: str
    paper: bool
    details: bool


class CheckOptions(TypedDict, total=False):
    margin: float
    bias_margin: float
    coverage_margin: float
    metric: Paths


class _Grouped(TypedDict, total=False):
    by: str
    question: str
    data: FilePath
    raw: bool


class RankOptions(_Grouped, total=False):
    min_users: int


class EstimateOptions(_Grouped, total=False):
    truth: Table
    real_users: int
    seed: int
    groups: Names
    record: FilePath
    test: str
