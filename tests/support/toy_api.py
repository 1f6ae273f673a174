"""A small area of routes and tools, for testing the API's frame apart from the product's own."""

from datetime import date
from typing import Literal

from aws_lambda_powertools.event_handler import Response
from pydantic import BaseModel, Field

from canary.common.api.arguments import from_json
from canary.common.api.mcp import Server, Tool
from canary.common.api.mcp_transports import serve_stdio
from canary.common.errors import NotFound

AREAS = {__name__: ("/api", "/mcp", "/assets")}


class Query(BaseModel):
    size: int = Field(1, ge=0, description="How many letters.")
    letter: Literal["a", "é"] = "a"
    symbols: list[str] | None = None
    prices: dict[str, float] | None = None


class Word(BaseModel):
    text: str


def word(query):
    return Word(text=query.letter * query.size)


def missing(_):
    raise NotFound("There is no such word.")


def broken(_):
    raise KeyError("a private detail")


def server(as_of=None):
    def tool(name, reply, call, arguments=Query):
        return Tool(name=name, description=name, arguments=arguments, reply=reply, call=call)

    tools = [
        tool("word", Word, word),
        tool("words", list[Word], lambda query: [Word(text="a")] * query.size),
        tool("maybe", Word | None, lambda query: word(query) if query.size else None),
        tool("dates", list[date], lambda _: [as_of] if as_of else []),
        tool(
            "noisy", {"type": "object"}, lambda given: print("noise") or given, {"type": "object"}
        ),
        tool("missing", Word, missing),
        tool("broken", Word, broken),
    ]
    return Server("toy", tools, "Spell words.")


def register(app, _services):
    @app.operation("GET", "/api/word", "A word")
    def get_word(query: Query) -> Word:
        return word(query)

    @app.operation("POST", "/api/word", "A word", body=Query, reply=Word)
    def post_word():
        return word(from_json(Query, app.json_body()))

    @app.operation("GET", "/api/query", "The query", query=Query, reply=Query)
    def get_query(query):
        return query

    @app.operation("GET", "/api/words/<text>/<times>", "A repeated word", reply=Word)
    def repeated(text: str, times: int) -> Word:
        return Word(text=text * times)

    @app.operation("GET", "/api/hedging/tools/date", "The date in force", reply=date | None)
    def date_in_force():
        return app.as_of

    @app.operation("GET", "/assets/cached", "A file with its own headers")
    def cached():
        return Response(200, "application/json", "[1,  2]", {"cache-control": "max-age=60"})

    app.operation("GET", "/api/missing", "Nothing")(lambda: missing(None))
    app.operation("GET", "/api/broken", "A fault")(lambda: broken(None))
    app.mcp("/mcp/hedging", "The tools", lambda: server(app.as_of))


if __name__ == "__main__":
    serve_stdio(server())
