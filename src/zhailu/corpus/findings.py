"""What reading and checking labelled data has to say."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault makes its record unfit to use; anything else is a notice. Neither quotes a record."""

    place: str
    cause: str
    is_fault: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def notice(place: str, cause: str) -> Finding:
    return Finding(place, cause, is_fault=False)
