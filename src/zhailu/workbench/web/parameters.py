"""What the page's requests share."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Header, Path, Request
from pydantic import AfterValidator, StringConstraints

from zhailu.text import without_surrogates
from zhailu.workbench.bench import Bench
from zhailu.workbench.errors import Refusal


async def _bench(request: Request) -> Bench:
    return request.app.state.bench


async def _clerk(x_clerk: Annotated[str, Header(max_length=500)]) -> str:
    """Percent-encoded, since a header holds no Chinese."""
    if not (name := " ".join(unquote(x_clerk).split())):
        raise Refusal(422, "clerk-needed", "请先填写您的姓名", "x-clerk")
    return name


async def _body(request: Request) -> bytes:
    return await request.body()


TheBench = Annotated[Bench, Depends(_bench)]
Clerk = Annotated[str, Depends(_clerk)]
RawBody = Annotated[bytes, Depends(_body)]
Number = Annotated[int, Path(ge=0, lt=2**53)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=300)]
Text = Annotated[str, AfterValidator(without_surrogates)]
