"""This module builds the appendix: the method, the check against the ledger, the sources and the fingerprints."""

from reportgen.document.blocks import Bullets, Cell, Field, Paragraph, Row, Section, Table, Topic, paragraph
from reportgen.document.context import Context
from reportgen.document.regions import pooling_sentence
from reportgen.formats import UNKNOWN, counted, listing
from reportgen.schema.figures import Tie
from reportgen.schema.ledger import Balance, FileRecord

SMALLEST_P = 0.001
FINGERPRINT_LETTERS = 16
CENTS = 2


def appendix_section(context: Context, fingerprint: str) -> Section:
    topics = (_method(context), _tie_out(context), _data(context), _money(context), _checking(context, fingerprint))
    return Section.of(context.words("appendix")("label"), *topics[-1 if context.figures.pacing else 0 :])


def _method(context: Context) -> Topic:
    say = context.words("appendix.method")
    figures = context.figures
    model = figures.model
    fmt = context.fmt
    sampling = model.sampling
    sentences = [
        say("bayesian" if sampling else "least_squares"),
        say("from", start=fmt.day(model.start)) if model.start else None,
        say(f"by_{figures.period.basis}") if model.start else None,
        say("controls", names=listing(model.controls, 12)) if model.controls else None,
        say("events", names=listing(model.events, 12)) if model.events else None,
        say("organic", names=listing(figures.organic, 12)) if figures.organic else None,
    ]
    sentences.append(pooling_sentence(context))
    if sampling:
        runs = "agree" if sampling.converged else "disagree"
        sentences += [
            say("shapes_dated" if figures.about.grain else "shapes"),
            say(runs, draws=fmt.number(sampling.draws), chains=sampling.chains, r_hat=fmt.number(sampling.r_hat, 2)),
            say("data_alone"),
        ]
    else:
        sentences.append(say("straight"))
    bends = [
        say("p_under" if bend.p < SMALLEST_P else "p", name=label, p=fmt.number(max(bend.p, SMALLEST_P), 3))
        for label, channel in figures.channels.items()
        if (bend := channel.bend)
    ]
    if bends and model.bend_level:
        sentences.append(
            say("bends", level=fmt.stated(model.bend_level), count=len(bends), values=listing(bends, len(bends)))
        )
    return Topic.of(
        "method",
        say("heading_bayesian" if sampling else "heading", counted=context.rows(figures.rows.used)),
        paragraph(*sentences),
        _one_source(context),
    )


def _tie_row(context: Context, tie: Tie, decimals: int) -> Row:
    say = context.words("appendix.tie")
    write = context.fmt.money if tie.channel else context.fmt.outcome
    difference = round(tie.data, decimals) - round(tie.ledger, decimals)
    timing = context.fmt.estimate(tie.timing, "money" if tie.channel else "outcome")
    result = "agrees" if tie.status == "agrees" else "timing" if tie.timing else "differs"
    amounts = write(tie.ledger, decimals), write(tie.data, decimals), write(difference, decimals, True)
    return Row.of(tie.channel or say("actual"), *amounts, say(result, timing=timing))


def _tie_out(context: Context) -> Topic | None:
    say = context.words("appendix.tie")
    ties = context.figures.tie_out
    if not ties:
        return None
    has_cents = any(round(tie.ledger, CENTS) % 1 for tie in ties)
    rows = [_tie_row(context, tie, CENTS * has_cents) for tie in ties]
    titles = (say(key) for key in ("total", "ledger", "data", "difference"))
    table = Table.of([*titles, Field(say("result"), "words")], rows, "dense")
    agreed = "heading" if len(ties) > len(context.figures.channels) else "heading_some"
    heading = say(agreed if all(tie.status == "agrees" for tie in ties) else "heading_differs")
    on_days = paragraph(say("days"), role="foot") if any(tie.basis == "days" for tie in ties) else None
    return Topic.of("tie_out", heading, table, on_days)


def _file_row(context: Context, readings: list[FileRecord]) -> Row:
    """Return one row for a file, however many of the config's sources read it. Their filters can give other counts."""
    say = context.words("appendix.data")
    file = readings[0]
    aside = [str(each) for reading in readings for each in reading.set_aside]
    aside += [say("not_asked_for", count=reading.filtered) for reading in readings if reading.filtered]
    counts = listing(dict.fromkeys(context.fmt.number(reading.rows) for reading in readings))
    fingerprint = file.sha256[:FINGERPRINT_LETTERS] if file.sha256 else UNKNOWN
    return Row.of(file.name, counts, "; ".join(dict.fromkeys(aside)) or say("nothing"), fingerprint)


def _data(context: Context) -> Topic | None:
    say = context.words("appendix.data")
    figures = context.figures
    if _one_source(context):
        return None
    readings: dict[tuple[str, str | None], list[FileRecord]] = {}
    for file in figures.record.files:
        readings.setdefault((file.name, file.sha256), []).append(file)
    key = "heading_all" if figures.rows.read == figures.rows.used else "heading"
    heading = say(key, read=context.rows(figures.rows.read), used=context.fmt.number(figures.rows.used))
    rows = [_file_row(context, each) for each in readings.values()]
    table = Table.of([say("source"), say("rows"), Field(say("set_aside"), "words"), say("sha256")], rows, "dense")
    notes = Bullets(tuple(map(Paragraph, figures.record.notes)), "notes") if figures.record.notes else None
    return Topic.of("data", heading, table, notes, paragraph(_all_counted(context), say("fingerprint"), role="foot"))


def _one_source(context: Context) -> Paragraph | None:
    """Return a paragraph in place of the table of sources, if there is one file and none of its rows was skipped."""
    say = context.words("appendix.data")
    record = context.figures.record
    if len(record.files) != 1:
        return None
    file = record.files[0]
    if file.set_aside or file.filtered or not file.sha256:
        return None
    fingerprint = file.sha256[:FINGERPRINT_LETTERS]
    source = say("one_file", name=file.name, rows=counted(file.rows, "row"), fingerprint=fingerprint)
    return paragraph(source, _all_counted(context), *record.notes)


def _all_counted(context: Context) -> str | None:
    ledger = context.figures.record.ledger
    return context.words("appendix.data")("all_counted") if ledger and not any(map(_is_adjusted, ledger)) else None


def _is_adjusted(balance: Balance) -> bool:
    """Return whether any money was changed or left out of the totals. A part week is only left out of the fit."""
    return bool(balance.added) or any(each.kind != "part_period" for each in balance.set_aside)


def _balance_row(context: Context, balance: Balance) -> Row:
    say = context.words("appendix.money")
    fmt = context.fmt
    entries = [*((-each.amount, each) for each in balance.set_aside), *((each.amount, each) for each in balance.added)]
    steps = (
        say("entry", amount=fmt.number(amount, CENTS, True), label=each.label.replace("`", ""))
        for amount, each in entries
    )
    return Row.of(
        say("name", source=balance.source, heading=balance.heading),
        fmt.number(balance.total, CENTS),
        Cell(" ".join(steps) or UNKNOWN),
        fmt.number(balance.counted, CENTS),
    )


def _money(context: Context) -> Topic | None:
    say = context.words("appendix.money")
    ledger = context.figures.record.ledger
    changed = list(filter(_is_adjusted, ledger))
    rows = [_balance_row(context, balance) for balance in changed]
    table = Table.of([say("amount"), say("in_file"), Field(say("steps"), "words"), say("counted")], rows, "dense")
    foot = paragraph(say("foot"), say("rest") if len(changed) < len(ledger) else None, role="foot")
    return Topic.of("money", say("heading"), table, foot) if rows else None


def _checking(context: Context, fingerprint: str) -> Topic:
    say = context.words("appendix.checking")
    record = context.figures.record
    text = paragraph(say("with_rows" if record.data_attached else "without_rows"), say("verify"), say("excel"))
    prints = say(
        "fingerprints",
        made_by=context.common("made_by", version=context.figures.version),
        table=record.table_sha256[:FINGERPRINT_LETTERS],
        settings=record.settings_sha256[:FINGERPRINT_LETTERS],
        figures=fingerprint,
    )
    return Topic.of("checking", say("heading"), text, paragraph(prints, role="foot"))
