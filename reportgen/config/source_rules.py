"""Check the keys that say how files are read against one another."""

from collections.abc import Iterator

from reportgen.config.currencies import CODES
from reportgen.config.models import Config
from reportgen.config.sources import INHERITED, FileKeys, Formula, Source
from reportgen.problems import Place, Problem


def source_mistakes(config: Config) -> Iterator[Problem]:
    for key in FileKeys.model_fields if config.sources else ():
        if key not in INHERITED and getattr(config, key):
            yield Problem("key_outside_source", Place(key=(key,)), key=key)
    for position, source in enumerate(config.all_sources):
        place = Place(key=("data", position) if config.sources else ("pivot" if source.pivot else "across",))
        yield from _origin_mistakes(source, place)
        if config.sources and not (source.date or source.across):
            yield Problem("source_without_date", place)
        if source.pivot and source.columns.keys() - set(config.splits):
            yield Problem("pivot_with_columns", place)
        if source.pivot and not source.across and not (source.pivot.names and source.pivot.values):
            yield Problem("incomplete_pivot", place)
        if any(isinstance(source.columns.get(name), Formula) for name in config.splits):
            yield Problem("formula_for_names", place)
        if source.campaign and not config.is_dated:
            yield Problem("campaign_without_date", Place(key=("campaign",)))
        if source.across and source.until:
            yield Problem("across_with_until", place)


def _origin_mistakes(source: Source, place: Place) -> Iterator[Problem]:
    """Yield the mistakes in where a source's rows come from, which is either files or a database."""
    if bool(source.file) == bool(source.database):
        yield Problem("file_or_database", place)
    elif source.database:
        yield from (Problem("key_needs_file", place, key=key) for key in ("sheet", "across") if getattr(source, key))
        if bool(source.table) == bool(source.query):
            yield Problem("table_or_query", place)
    else:
        misplaced = [key for key in ("table", "query", "timeout") if getattr(source, key)]
        yield from (Problem("key_needs_database", place, key=key) for key in misplaced)


def currency_mistakes(config: Config) -> Iterator[Problem]:
    if config.rates and not config.currency:
        yield Problem("rates_without_currency", Place(key=("rates",)))
    if config.rates.get(config.currency or "", 1) != 1:
        yield Problem("rate_for_own_currency", Place(key=("rates",)), currency=config.currency)
    unit = (config.outcome.unit or "").upper()
    if config.currency and unit in CODES.split() and unit != config.currency:
        yield Problem("outcome_in_other_currency", Place(key=("outcome",)), unit=unit, currency=config.currency)
