"""The checks that a clean table must pass before it can be fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from babel import Locale

from reportgen.analysis.commissions import commission_questions
from reportgen.analysis.mediators import mediator_questions
from reportgen.analysis.units import unit_questions
from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.holidays import rival_countries
from reportgen.dataset.prepare import make_dataset
from reportgen.experiments.entries import with_experiments
from reportgen.ingest.read import SourceSet
from reportgen.ingest.table import CleanTable
from reportgen.problems import Change, Choice, ConfigError, DataError, Problem, ReportError


def checked_dataset(table: CleanTable, settings: Settings) -> Dataset:
    """Return the dataset with its experiments, or raise the problems that would stop a fit."""
    config = settings.config
    if config.questions:
        stored = config.questions.items()
        raise ConfigError(*(each.as_problem(name, settings.where("questions", name)) for name, each in stored))
    dataset = make_dataset(table, settings)
    # A clean table comes out of a finished brief, which must be made again just as it was.
    if not config.is_clean:
        questions = [*unit_questions(dataset, settings), *mediator_questions(table, dataset, settings)]
        if questions := [*questions, *commission_questions(dataset, settings), *_country_question(settings)]:
            raise DataError(*questions)
    return with_experiments(dataset, table, settings)


def _country_question(settings: Settings) -> Iterator[Problem]:
    config = settings.config
    if config.is_dated and not config.country and (codes := rival_countries(config.locale, config.currency)):
        names = {code: Locale("en").territories[code] for code in codes}
        choices = [
            Choice.of("unclear_country.choice", Change("set", ("country",), code), country=name)
            for code, name in names.items()
        ]
        yield Problem(
            "unclear_country", settings.where("locale"), choices, country=names[codes[0]], currency=config.currency
        )


def obstacles(tables: Mapping[str | None, CleanTable], sources: SourceSet) -> Iterator[Problem]:
    """Yield what would stop a build, although the tables were read correctly. The tables are keyed by group."""
    yield from sources.stale
    for group, table in tables.items():
        try:
            checked_dataset(table, sources.settings.for_group(group) if group else sources.settings)
        except ReportError as error:
            yield from (
                problem.at(replace(problem.place, group=group)) if group else problem for problem in error.problems
            )
