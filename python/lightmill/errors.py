"""What the package raises. Each message names the file or key, the cause and the remedy."""


class Error(Exception):
    """The base of every error of lightmill's."""


class DataError(Error):
    """An input is missing, damaged or unsuitable."""


class UsageError(Error, ValueError):
    """An argument or a config is wrong."""


class ResourceError(Error, OSError):
    """The system refused: memory, disk or permissions."""
