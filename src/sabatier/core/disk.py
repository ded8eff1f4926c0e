"""What work that can be resumed needs of a disk that may fill up or lose its power."""

import errno
import os
from pathlib import Path
from typing import TypeGuard


def replace_file(path: Path, content: bytes) -> None:
    """Give `path` this content, or leave it as it was, even if the power fails."""
    scratch = path.with_name(f".{path.name}.part")
    with scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(path)


def is_lack_of_room(error: BaseException) -> TypeGuard[OSError]:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
