"""Every failure that suiko expects. A message names the cause and the cure."""


class SuikoError(Exception):
    """The root: shown to the user as it is, with no traceback."""


class ConfigError(SuikoError):
    """A configuration file or a task folder is wrong."""


class ObjectError(SuikoError):
    """An object file cannot be used."""


class MissingFunctionError(ObjectError):
    """An object file has no code under the name."""


class ScriptError(SuikoError):
    """One of the user's scripts, or an outside tool, failed."""


class TimeLimitError(ScriptError):
    """A child process outlived its time-out."""


class MissingToolError(SuikoError):
    """An outside tool is not installed."""


class ParseError(SuikoError):
    """C that suiko cannot read."""


class UnsupportedError(SuikoError):
    """Machine code that a stage cannot handle."""
