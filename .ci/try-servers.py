"""Each server of the installed derive must refute a wrong row."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

DERIVE = str(Path(sys.executable).with_name("derive"))
WRONG = "$$(a+b)^2 = a^2 - 2ab + b^2$$\n"


async def ask_as_an_agent():
    async with Client(StdioServerParameters(command=DERIVE, args=["mcp"])) as client:
        result = await client.call_tool("check_text", {"text": WRONG, "format": "markdown"})
    return result.structured_content["verdict"]


def ask_as_an_editor():
    server = subprocess.Popen([DERIVE, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def receive():
        length = int(server.stdout.readline().split(b":")[1])
        while server.stdout.readline().strip():
            pass
        return json.loads(server.stdout.read(length))

    send("initialize", {"capabilities": {}}, id=1)
    receive()
    uri = Path("note.md").absolute().as_uri()
    note = {"uri": uri, "version": 1, "languageId": "markdown", "text": WRONG}
    send("textDocument/didOpen", {"textDocument": note})
    shown = []
    while (message := receive()).get("method") != "$/derive/checked":
        shown = message.get("params", {}).get("diagnostics", shown)
    server.communicate()
    return [one["code"] for one in shown]


assert anyio.run(ask_as_an_agent) == "refuted"
assert ask_as_an_editor() == ["false-step"]
