"""Makes tool calls with the official Python SDK.

    sdk_client.py MODE CALLS COMMAND [ARGUMENT...]

CALLS is a JSON array of {"name", "arguments"}. It prints the revision that was
agreed and each result's text, as a JSON array.
"""
import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters, types


async def accept(_context: object, _params: types.ElicitRequestParams) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"name": "Ada Lovelace"})


async def main(mode: str, calls: str, command: str, *args: str) -> None:
    server = StdioServerParameters(command=command, args=list(args), env=dict(os.environ))
    async with Client(server, mode=mode, elicitation_callback=accept) as client:
        await client.list_tools()
        await client.list_prompts()
        await client.list_resources()
        said: list[str] = [client.protocol_version]
        for call in json.loads(calls):
            result = await client.call_tool(call["name"], call["arguments"])
            texts = [block.text if block.type == "text" else block.type for block in result.content]
            said.append(("ERROR " if result.is_error else "") + "\n".join(texts))
    print(json.dumps(said))


asyncio.run(main(*sys.argv[1:]))
