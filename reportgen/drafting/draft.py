"""A draft is a config in the making, with what was guessed, what is in doubt and what must be asked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.config.database import DatabaseTable
from reportgen.config.edit import edited
from reportgen.config.load import Settings, load_settings, source_of
from reportgen.config.names import fold
from reportgen.config.questions import answered, stored_form
from reportgen.config.sources import Source
from reportgen.drafting.downloads import file_key
from reportgen.drafting.profiles import Profile
from reportgen.drafting.roles import Roles
from reportgen.problems import Change, Choice, Edit, KeyPath, Place, Problem


@dataclass
class Draft:
    config: Path  # where it will be written
    settings: dict[str, Any]  # as they will stand in the YAML
    outcome_file: Roles | None = None  # unknown when files are added to a config
    files: list[Roles] = field(default_factory=list)
    outcome_column: Profile | None = None
    spend_of: dict[str, tuple[Roles, Profile]] = field(default_factory=dict)  # by channel, where it is a column
    unsure: list[tuple[Roles, Profile]] = field(default_factory=list)  # the columns that may be spend too
    guesses: list[Problem] = field(default_factory=list)
    doubts: list[Problem] = field(default_factory=list)
    questions: list[Problem] = field(default_factory=list)

    def guess(self, code: str, file: Roles | None = None, /, **values: Any) -> None:
        self.guesses.append(Problem(code, file.place if file else None, **values))

    def doubt(self, code: str, file: Roles | None = None, /, **values: Any) -> None:
        self.doubts.append(Problem(code, file.place if file else None, **values))

    def ask(self, subject: str, code: str, file: Roles | Place | None, choices: list[Choice], /, **values: Any) -> None:
        """Add a question, and store it in the config under its subject, so that no build passes over it."""
        place = file.place if isinstance(file, Roles) else file
        stored = self.settings.setdefault("questions", {})
        name = next(name for name in _numbered(subject) if name not in stored)
        stored[name] = stored_form(Problem(code, place, choices, **values))
        final = [Choice(choice.label, (*choice.edit, answered(name))) for choice in choices]
        self.questions.append(Problem(code, place, final, **values))

    def apply(self, *edit: Change) -> None:
        self.settings = edited(self.settings, edit)

    def loaded(self, edit: Edit = ()) -> Settings:
        """Return the validated settings as they would be after an edit, without the open questions."""
        raw = edited(self.settings, [*edit, Change("remove", ("questions",))])
        return load_settings(raw, origin=self.config)

    @property
    def has_sources(self) -> bool:
        return isinstance(self.settings["data"], list)

    @property
    def sources(self) -> list[Source]:
        """Return the listed sources, validated. This works before the rest of the config is complete."""
        listed = self.settings["data"] if self.has_sources else []
        return [source_of(keys, Place(str(self.config))) for keys in listed]

    def file_keys(self, file: Roles) -> dict[str, Any]:
        """Return the keys that name a source's table."""
        if isinstance(file.table.path, DatabaseTable):
            return file.table.path.keys
        keys = {"file": file_key([table.path for table in file.tables], self.config.parent), "sheet": file.table.tab}
        return {key: value for key, value in keys.items() if value}

    def key_of(self, file: Roles) -> KeyPath | None:
        """Return the path to the keys that read a file, or None if the config does not read it."""
        if not self.has_sources:
            return () if file is self.outcome_file else None
        wanted = self.file_keys(file).items()
        return next((("data", at) for at, source in enumerate(self.settings["data"]) if wanted <= source.items()), None)

    def free_name(self, *options: str) -> str:
        """Return the first of these names that no column or channel has yet, numbered if all are taken."""
        sources = self.settings["data"] if self.has_sources else []
        taken = [*self.settings["channels"], *(name for source in sources for name in source.get("columns", ()))]
        taken = [fold(name) for name in (*taken, self.settings["outcome"]["column"], "date")]
        return next(name for name in (*options, *_numbered(options[-1])) if fold(name) not in taken)


def _numbered(name: str) -> list[str]:
    return [name[:190], *(f"{name[:190]} {number}" for number in range(2, 200))]
