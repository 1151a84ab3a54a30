import asyncio
import mimetypes

from doublecross.play.server import make_app


def test_scripts_are_served_as_scripts_whatever_the_registry_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    app, sent = make_app(lobby=None), []

    async def send(message):
        sent.append(message)

    request = {
        "type": "http",
        "method": "HEAD",
        "path": "/app.js",
        "headers": [(b"host", b"localhost")],
    }
    asyncio.run(app(request, asyncio.Event().wait, send))
    assert dict(sent[0]["headers"])[b"content-type"].startswith(b"text/javascript")
