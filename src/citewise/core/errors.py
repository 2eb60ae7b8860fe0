"""Errors that users can act on. Each message names the cause and the cure."""

from citewise.core.messages import Notice, notice


class CitewiseError(Exception):
    """Base of every expected error. `code` is stable; the message may be reworded."""

    code = "error"

    def __init__(self, message: str | Notice) -> None:
        """Give a Notice if the page may show the error, so that it can be worded in Chinese."""
        super().__init__(message)
        self.notice = message if isinstance(message, Notice) else notice("", message)

    def __str__(self) -> str:
        return self.notice.text()


class UsageError(CitewiseError):
    code = "usage"


class QuestionError(UsageError):
    code = "invalid_question"


class SettingsError(UsageError):
    code = "invalid_settings"


class UnreadableFileError(CitewiseError):
    code = "unreadable_file"


class ModelError(CitewiseError):
    code = "model_unavailable"


class ChatError(CitewiseError):
    """The chat model gave nothing usable. `retryable` says whether asking again may help.

    `wait` is the pause that the provider asked for, in seconds, or a short one.
    """

    code = "chat_model_unavailable"

    def __init__(self, message: str | Notice, retryable: bool = False, wait: float = 0.5) -> None:
        super().__init__(message)
        self.retryable, self.wait = retryable, wait


class BadReplyError(ChatError):
    """The provider worked, and the model's own reply cannot be used."""


class RequestRefusedError(ChatError):
    """The provider will not take the request. `blames_tools` if it says that they are why."""

    def __init__(self, message: str | Notice, blames_tools: bool = False) -> None:
        super().__init__(message)
        self.blames_tools = blames_tools


class ToolError(CitewiseError):
    code = "tool_failed"


class StoreError(CitewiseError):
    code = "store_unavailable"


class DiskFullError(StoreError):
    code = "disk_full"


def index_failure(folder: object, cause: str) -> StoreError:
    return StoreError(notice("index_failed", folder, cause))


class IndexMismatchError(CitewiseError):
    code = "index_mismatch"


class StillIndexingError(CitewiseError):
    code = "still_indexing"


class UnauthorizedError(CitewiseError):
    code = "unauthorized"


class ForbiddenError(CitewiseError):
    code = "forbidden"


class NotFoundError(CitewiseError):
    code = "not_found"


class StoppedError(CitewiseError):
    code = "stopped"


class FolderInUseError(CitewiseError):
    code = "folder_in_use"


class ServerError(CitewiseError):
    code = "server_unavailable"


class UnknownThreadError(CitewiseError):
    code = "unknown_thread"

    def __init__(self, thread_id: str) -> None:
        super().__init__(f"There is no thread {thread_id}. Use an id that `threads()` lists.")
