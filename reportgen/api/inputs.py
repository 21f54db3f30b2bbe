"""Turn the arguments that the public functions share into settings and an optional table."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from reportgen.api.config_file import ConfigFile
from reportgen.config.load import ConfigLike, Settings, load_settings
from reportgen.problems import ConfigError, Place, Problem

if TYPE_CHECKING:
    import pandas as pd

ConfigSource = ConfigLike | ConfigFile
DataLike: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | None"
PeriodLike = str | Mapping[str, Any] | None
Progress = Callable[[str, float], None]  # is called with a stage, such as a file's name, and the share of it done


def settings_and_table(
    config: ConfigSource, data: DataLike, period: PeriodLike = None
) -> tuple[Settings, "pd.DataFrame | None"]:
    source, text = (config.path, config.text) if isinstance(config, ConfigFile) else (config, None)
    if data is None or isinstance(data, str | os.PathLike):
        return load_settings(source, text=text, data_file=None if data is None else Path(data), period=period), None
    import pandas as pd

    if not isinstance(data, pd.DataFrame):
        raise ConfigError(Problem("not_a_table", Place("data"), kind=type(data).__name__))
    settings = load_settings(source, text=text, has_table=True, period=period)
    return replace(settings, config=settings.config.for_frame()), data
